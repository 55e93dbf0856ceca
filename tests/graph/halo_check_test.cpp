#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using testing::HasSubstr;

template <class Pixel>
Operation looking_at(Point offset, Point halo) {
  return stencil_operation<Pixel, Pixel>(
      "peek", halo, [offset](Neighbourhood<Pixel> at) { return at(offset.x, offset.y); });
}

std::string failure_of(const Operation& operation, PixelFormat format) {
  const Raster pixels = plain::make({200, 40}, format, [&](Point at, int) {
    return static_cast<double>((at.x + 7 * at.y) % (format.is_binary() ? 2 : 251));
  });
  Workflow flow;
  flow.collect(operation(flow.read(source_in_tiles(pixels))));
  return error_of<UsageError>(
      [&] { runtime().run(flow, {.tile = 128, .devices = Devices::cpu, .check_halos = true}); });
}

TEST(HaloCheck, NamesAStencilThatLooksBeyondItsHalo) {
  for (const Point offset : {Point{3, 0}, {-3, 1}, {0, 2}, {2, -2}}) {
    EXPECT_THAT(failure_of(looking_at<float>(offset, {2, 1}), {SampleType::float32}),
                HasSubstr("peek: its kernel reads beyond its halo"));
    EXPECT_THAT(failure_of(looking_at<bool>(offset, {2, 1}), binary_format),
                HasSubstr("beyond its halo"));
  }
  EXPECT_EQ(failure_of(looking_at<float>({-2, 1}, {2, 1}), {SampleType::float32}),
            "nothing was thrown");
  EXPECT_EQ(failure_of(looking_at<bool>({2, -1}, {2, 1}), binary_format), "nothing was thrown");
}

TEST(HaloCheck, NamesAKernelThatDependsOnItsBox) {
  const auto first_of_box = [](const KernelCall& call) {
    fill_pixels(call.output, call.output.box, pixel_at(call.inputs[0], call.output.box.begin));
  };
  const Operation spread({.name = "spread",
                          .inputs = {{"image"}},
                          .build =
                              [&](const Call& call) {
                                return call.emit(
                                    Stencil{.format = call.image().format(), .cpu = first_of_box});
                              },
                          .is_unlisted = true});
  EXPECT_THAT(failure_of(spread, {SampleType::float32}), HasSubstr("depends on the box"));
}

TEST(HaloCheck, PassesTheBuiltInStencilsAndChangesNoPixel) {
  for_each_case(6, [](Case& trial) {
    Raster pixels = trial.image(grey_format);
    const Image image = trial.input(pixels);
    const auto result = trial.output(
        select(open(image > 99, octagon(3)), median(image, square(2)), gaussian(image, 2)));
    runtime().run(trial.flow, {.tile = trial.tile, .devices = Devices::cpu});
    const Raster unchecked = result();
    runtime().run(trial.flow, {.tile = trial.tile, .devices = Devices::cpu, .check_halos = true});
    EXPECT_TRUE(same_pixels(result(), unchecked));
    trial.flow = {};
  });
}

}  // namespace
}  // namespace tilewave::test
