#pragma once

#include <gmock/gmock.h>

#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/schedulers/policy.hpp"

namespace tilewave::detail {

/// A process can start only one engine, so all suites share it.
class WithEngine : public testing::Test {
 protected:
  static constexpr Index budget = 8 << 20;

  static void SetUpTestSuite() {
    if (engine) return;
    engine = std::make_unique<Engine>(RuntimeOptions{.memory_bytes = budget}, policy);
    engine->spill().enable();
  }

  static inline Policy policy;
  static inline std::unique_ptr<Engine> engine;

 private:
  struct Ending : testing::Environment {
    void TearDown() override { engine.reset(); }
  };
  static inline const testing::Environment* const ending =
      testing::AddGlobalTestEnvironment(new Ending);
};

}  // namespace tilewave::detail
