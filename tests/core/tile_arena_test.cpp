#include "tilewave/core/runtime/memory/tile_arena.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <random>
#include <vector>

namespace tilewave::detail {
namespace {

class TileArenaTest : public testing::Test {
 protected:
  alignas(1 << 16) static inline std::array<std::byte, 1 << 20> memory{};
  TileArena arena{memory, 1 << 20};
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

TEST(TileArena, GivesBackHolesThatNothingFitsAndKeepsEveryPartWhole) {
  constexpr std::size_t budget = 16 << 20;
  void* pages =
      mmap(nullptr, 3 * budget, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(pages, 3 * budget, MADV_NOHUGEPAGE);
  TileArena arena({static_cast<std::byte*>(pages), 3 * budget}, budget);
  std::mt19937 random(3);
  std::vector<std::span<char>> kept;
  const auto take = [&](std::size_t bytes) {
    const std::span part(static_cast<char*>(arena.allocate(bytes)), bytes);
    std::fill(part.begin(), part.end(), 1);
    return part;
  };
  // Small tiles between parts that stay make way for large ones.
  std::vector<std::span<char>> small;
  while (small.size() < 110) {
    small.push_back(take((128 << 10) + random() % 9000));
    kept.push_back(take(1 + random() % 999));
  }
  for (const std::span<char> part : small) {
    arena.release(part.data());
    if (random() % 2 == 0) kept.push_back(take(random() % 9000));
  }
  for (int large = 0; large < 13; ++large) kept.push_back(take(1 << 20));

  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> states(3 * budget / page);
  ASSERT_EQ(mincore(pages, 3 * budget, states.data()), 0);
  EXPECT_LE(page * std::count(states.begin(), states.end(), 1), budget + 220 * page);
  for (const std::span<char> part : kept) {
    EXPECT_EQ(std::count(part.begin(), part.end(), 1), std::ssize(part));
    arena.release(part.data());
  }
  EXPECT_NE(arena.allocate(2 * budget), nullptr);
  munmap(pages, 3 * budget);
}

}  // namespace
}  // namespace tilewave::detail
