#include "support/cases.hpp"

namespace {
tilewave::Runtime* the_runtime = nullptr;
}

tilewave::Runtime& tilewave::test::runtime() { return *the_runtime; }

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  // Small enough for a test to exceed it.
  tilewave::Runtime runtime({.memory_bytes = 24 << 20});
  the_runtime = &runtime;
  return RUN_ALL_TESTS();
}
