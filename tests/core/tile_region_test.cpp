#include "tilewave/core/runtime/tile_region.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <random>
#include <vector>

namespace tilewave::detail {
namespace {

class TileRegionTest : public testing::Test {
 protected:
  alignas(TileRegion::alignment) std::array<std::byte, 1 << 20> memory{};
  TileRegion region{memory};
};

TEST_F(TileRegionTest, ATileTakesThePlaceOfItsLikeBetweenOthers) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 100; ++turn) {
    const std::size_t bytes = 1 + random() % 4096;
    void* freed = region.allocate(bytes);
    ASSERT_NE(region.allocate(1 + random() % 4096), nullptr);
    region.release(freed);
    ASSERT_EQ(region.allocate(bytes), freed) << bytes << " bytes";
  }
}

TEST_F(TileRegionTest, FillsWithAlignedPartsAndIsWholeOnceTheyAreReleased) {
  std::mt19937 random(2);
  std::vector<void*> parts;
  for (std::size_t bytes = 0; void* part = region.allocate(bytes); bytes = random() % 9000) {
    ASSERT_TRUE(region.holds(part));
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(part) % TileRegion::alignment, 0);
    std::memset(part, 0xff, bytes);
    parts.push_back(part);
  }
  EXPECT_FALSE(region.holds(&parts));
  EXPECT_EQ(region.allocate(9000), nullptr);
  for (void* part : parts) region.release(part);
  EXPECT_NE(region.allocate(memory.size() - 1024), nullptr);
}

}  // namespace
}  // namespace tilewave::detail
