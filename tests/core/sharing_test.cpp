#include "tilewave/core/runtime/sharing.hpp"

#include <gmock/gmock.h>

#include <random>

namespace tilewave::detail {
namespace {

using testing::ElementsAre;

CoreSet cores(std::initializer_list<int> numbers) {
  CoreSet set;
  for (const int number : numbers) set.set(number);
  return set;
}

/// Two sockets, whose cores the system numbers in turns.
const std::vector<int> order{0, 2, 4, 6, 1, 3, 5, 7};
const CoreSet even = cores({0, 2, 4, 6});
const CoreSet odd = cores({1, 3, 5, 7});

TEST(Sharing, RanksGetNeighbouringCores) {
  EXPECT_THAT(share_cores(order, std::vector(2, even | odd)), ElementsAre(even, odd));
  EXPECT_THAT(share_cores(order, std::vector{even, odd, even}),
              ElementsAre(cores({0, 2}), odd, cores({4, 6})));
  EXPECT_THAT(share_cores(order, std::vector(3, cores({0, 2}))),
              ElementsAre(cores({0}), cores({0}), cores({2})));
}

TEST(Sharing, RanksGetNearGpus) {
  EXPECT_THAT(share_gpus(std::vector{even, odd}, std::vector{odd, odd, even, even}),
              ElementsAre(ElementsAre(2, 3), ElementsAre(0, 1)));
  EXPECT_THAT(share_gpus(std::vector{even, even, odd, odd}, std::vector{odd, even}),
              ElementsAre(ElementsAre(1), ElementsAre(1), ElementsAre(0), ElementsAre(0)));
}

TEST(Sharing, GpusAreSharedEvenlyWhereverTheyLie) {
  std::mt19937 random(1);
  const auto anywhere = [&](std::size_t count) {
    std::vector<CoreSet> places(count);
    for (CoreSet& place : places) place = random() % 4 == 0 ? odd : even;
    return places;
  };
  for (int trial = 0; trial < 500; ++trial) {
    const std::size_t ranks = 1 + random() % 9;
    const std::size_t gpus = 1 + random() % 9;
    std::vector<std::size_t> users(gpus);
    for (const std::vector<int>& share : share_gpus(anywhere(ranks), anywhere(gpus))) {
      EXPECT_GE(share.size(), std::max<std::size_t>(1, gpus / ranks));
      EXPECT_LE(share.size(), (gpus + ranks - 1) / ranks);
      for (const int gpu : share) ++users.at(gpu);
    }
    EXPECT_THAT(users,
                testing::Each(testing::AllOf(testing::Ge(std::max<std::size_t>(1, ranks / gpus)),
                                             testing::Le((ranks + gpus - 1) / gpus))));
  }
}

}  // namespace
}  // namespace tilewave::detail
