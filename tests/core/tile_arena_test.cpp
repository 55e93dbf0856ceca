#include "tilewave/core/runtime/memory/tile_arena.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>
#include <vector>

namespace tilewave::detail {
namespace {

class TileArenaTest : public testing::Test {
 protected:
  alignas(TileArena::alignment) std::array<std::byte, 1 << 20> memory{};
  TileArena arena{memory};
};

TEST_F(TileArenaTest, ATileTakesThePlaceOfItsLikeBetweenOthers) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 100; ++turn) {
    const std::size_t bytes = 1 + random() % 4096;
    void* freed = arena.allocate(bytes);
    ASSERT_NE(arena.allocate(1 + random() % 4096), nullptr);
    arena.release(freed);
    ASSERT_EQ(arena.allocate(bytes), freed) << bytes << " bytes";
  }
}

TEST_F(TileArenaTest, FillsWithAlignedPartsAndIsWholeOnceTheyAreReleased) {
  std::mt19937 random(2);
  std::vector<void*> parts;
  for (std::size_t bytes = 0; void* part = arena.allocate(bytes); bytes = random() % 9000) {
    ASSERT_TRUE(arena.holds(part));
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(part) % TileArena::alignment, 0);
    std::memset(part, 0xff, bytes);
    parts.push_back(part);
  }
  EXPECT_FALSE(arena.holds(&parts));
  EXPECT_EQ(arena.allocate(9000), nullptr);
  for (void* part : parts) arena.release(part);
  EXPECT_NE(arena.allocate(memory.size() - 1024), nullptr);
}

}  // namespace
}  // namespace tilewave::detail
