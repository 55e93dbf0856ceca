#include "tilewave/core/runtime/memory/overdraft.hpp"

#include <starpu.h>

#include "core/engine_test.hpp"

namespace tilewave::detail {
namespace {

class Overdrafts : public WithEngine {
 protected:
  static constexpr Index mebibyte = 1 << 20;

  static Index in_use() { return static_cast<Index>(starpu_memory_get_used(STARPU_MAIN_RAM)); }
  Index charged_mebibytes() const { return (in_use() - before_) / mebibyte; }

 private:
  Index before_ = in_use();
};

// Of 256 MiB, tiles get 144 and their gaps 18, which leaves 94.
TEST_F(Overdrafts, TilesGiveUpWhatTheRestTakesUpToAQuarterAndGetItBack) {
  {
    Overdraft overdraft(256 * mebibyte, 2);
    for (const auto& [beside, charged] : {std::pair{90, 0}, {104, 10}, {900, 36}, {99, 5}}) {
      overdraft.settle(beside * mebibyte);
      EXPECT_EQ(charged_mebibytes(), charged) << beside;
    }
  }
  EXPECT_EQ(charged_mebibytes(), 0);
}

TEST_F(Overdrafts, LargeTasksKeepAllTheRoom) {
  Overdraft overdraft(256 * mebibyte, 2);
  overdraft.settle(900 * mebibyte);
  overdraft.expect_task(24 * mebibyte);
  EXPECT_EQ(charged_mebibytes(), 36);
  overdraft.expect_task(25 * mebibyte);
  EXPECT_EQ(charged_mebibytes(), 0);
  overdraft.settle(900 * mebibyte);
  EXPECT_EQ(charged_mebibytes(), 0);
}

TEST_F(Overdrafts, ABudgetThatKeepsNothingBackIsAllForTiles) {
  Overdraft overdraft(128 * mebibyte, 2);
  overdraft.settle(900 * mebibyte);
  EXPECT_EQ(charged_mebibytes(), 0);
}

}  // namespace
}  // namespace tilewave::detail
