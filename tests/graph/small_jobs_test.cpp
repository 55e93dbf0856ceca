#include <atomic>

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

/// Job n counts n dots.
std::string count_dots(Index job) {
  Workflow flow;
  const Raster dots = plain::make_mask(
      {90, 40}, [&](Point at) { return at.y == 7 && at.x % 2 == 0 && at.x < 2 * job; });
  const auto number = flow.collect(count(find_objects(flow.read(memory_source(dots)))));
  run_workflow(flow, {.tile = 16});
  return std::to_string(static_cast<int>(number.get()[0])) + " on " +
         std::to_string(runtime().ranks());
}

TEST(SmallJobs, EachRunsOnceAndEveryRankHearsOfAll) {
  std::vector<double> costs(30, 1);
  std::vector<std::string> expected;
  expected.reserve(costs.size());
  for (int job = 0; job < std::ssize(costs); ++job)
    expected.push_back(std::to_string(job) + " on 1");
  std::atomic<Index> own = 0;
  EXPECT_EQ(runtime().share_out(costs, 4, [&](Index job) { return ++own, count_dots(job); }),
            expected);
  EXPECT_GE(own, 1);
  EXPECT_LE(own, 31 - runtime().ranks());
}

TEST(SmallJobs, AFailureReachesEveryRank) {
  const auto job = [](Index index) {
    return index == 4 ? throw Error("no luck") : count_dots(index);
  };
  EXPECT_EQ(error_of<Error>([&] { runtime().share_out(std::vector<double>(9, 1), 2, job); }),
            "no luck");
  EXPECT_EQ(count_dots(3), "3 on " + std::to_string(runtime().ranks()));
}

}  // namespace
}  // namespace tilewave::test
