#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using std::int16_t;
using std::uint8_t;

TEST(OwnOperation, APointFunctorTakesMasksAndChannels) {
  using Pair = std::array<int16_t, 2>;
  const Operation own = point_operation<bool, Pair, bool>(
      "own", [](Pair pair, bool flag) { return (pair[0] > pair[1]) == flag; });
  for_each_case(12, [&](Case& trial) {
    Raster pairs = trial.image({SampleType::int16, 2});
    Raster flags = trial.mask();
    const Image result = own(trial.input(pairs), trial.input(flags));
    trial.expect(result, plain::make_mask(trial.size, [&](Point at) {
                   return (pairs.get(at, 0) > pairs.get(at, 1)) == (flags.get(at) != 0);
                 }));
  });
}

TEST(OwnOperation, AStencilFunctorSeesItsHaloAndTheBorder) {
  const Operation own = stencil_operation<uint8_t, bool>(
      "own", {9, 2},
      [](Neighbourhood<bool> at) -> uint8_t { return (at(-9, 2) ? 1 : 0) + (at(1, -1) ? 2 : 0); },
      {BorderRule::constant, 1});
  for_each_case(12, [&](Case& trial) {
    Raster mask = trial.mask();
    const Image result = own(trial.input(mask));
    const auto read = [&](Point at) { return plain::is_inside(at, trial.size) ? mask.get(at) : 1; };
    trial.expect(result, plain::make(trial.size, grey_format, [&](Point at, int) {
                   return read(at + Point{-9, 2}) + 2 * read(at + Point{1, -1});
                 }));
  });
}

TEST(OwnOperation, AWavefrontFunctorCrossesAllTiles) {
  for_each_case(
      22,
      [](Case& trial) {
        const Connectivity connectivity = trial.connectivity();
        const Operation own = wavefront_operation<uint8_t, uint8_t>(
            "own", connectivity, [](uint8_t state, uint8_t neighbour, uint8_t mask) {
              return std::max(state, std::min(neighbour, mask));
            });
        Raster mask = trial.image(grey_format);
        const Image guide = trial.input(mask);
        const Raster marker = plain::make(trial.size, grey_format, [&](Point at, int) {
          return at == Point{} ? mask.get(at) : 0;
        });
        trial.expect(own(trial.flow.read(memory_source(marker)), guide),
                     plain::reconstruct(marker, mask, connectivity));
      },
      70);
}

TEST(OwnOperation, OnesThatHaveEndedAreNotMistakenForEachOther) {
  Workflow flow;
  const Image zeros = flow.read(memory_source(Raster({3, 3}, grey_format)));
  std::vector<Result<Raster>> results;
  for (const uint8_t value : {1, 2}) {
    results.push_back(flow.collect(
        point_operation<uint8_t, uint8_t>("own", [value](uint8_t) { return value; })(zeros)));
  }
  run_workflow(flow);
  EXPECT_EQ(results[0].get().get({}), 1);
  EXPECT_EQ(results[1].get().get({}), 2);
}

TEST(OwnMemory, IsReadAndWrittenThroughItsStrides) {
  const Size whole{40, 30, 6};
  const Box part = Box::at({5, 3, 1}, {21, 17, 4});
  const Raster input = plain::make(whole, rgb_format, [](Point at, int channel) {
    return at.x + 2 * at.y + 9 * at.z + channel;
  });
  Raster output(whole, rgb_format);
  Workflow flow;
  flow.collect_into(flow.read(view_source(input.view().part(part))) + 1, output.view().part(part));
  run_workflow(flow, {.tile = 8});
  EXPECT_TRUE(same_pixels(output, plain::make(whole, rgb_format, [&](Point at, int channel) {
                            return part.holds(at) ? input.get(at, channel) + 1 : 0;
                          })));
  EXPECT_THAT(error_of<UsageError>([&] {
                flow.collect_into(flow.read(memory_source(input)), output.view().part(part));
              }),
              testing::HasSubstr("21 x 17 x 4"));
}

TEST(KeepNear, KeepsEveryPixelOfTheMaskAndFillsWhatIsFarFromIt) {
  for_each_case(11, [](Case& trial) {
    const Point spot{trial.between(0, trial.size.width - 1),
                     trial.between(0, trial.size.height - 1)};
    const Index cell = trial.between(1, 40);
    const Image mask = trial.flow.read(
        memory_source(plain::make_mask(trial.size, [&](Point at) { return at == spot; })));
    const auto kept =
        trial.flow.collect(keep_near(cast(mask, SampleType::uint8) + 1, mask, cell, 9));
    trial.run();
    EXPECT_EQ(kept.get().get(spot), 2);
    const Box near = Box::at(spot, {1, 1}).grown({cell + 1, cell + 1});
    for (const Point at : plain::pixels_of(trial.size))
      ASSERT_TRUE(near.holds(at) || kept.get().get(at) == 9);
  });
}

}  // namespace
}  // namespace tilewave::test
