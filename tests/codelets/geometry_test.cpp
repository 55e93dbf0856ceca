#include "support/cases.hpp"

namespace tilewave::test {
namespace {

PixelFormat any_format(Case& trial) {
  return trial.between(0, 3) == 0 ? binary_format
                                  : PixelFormat{trial.numeric_type(), trial.one_of({1, 3})};
}

TEST(Geometry, ResizeMatchesPlainVersion) {
  for_each_case(
      50,
      [](Case& trial) {
        Raster pixels = trial.image(any_format(trial));
        const Image image = trial.input(pixels, 1);
        const auto most = trial.one_of<Index>({3, 20, 100});
        const Size size{trial.between(1, most), trial.between(1, most)};
        const double tolerance = pixels.format().type == SampleType::float32 ? 1e-6 * INT32_MAX : 0;
        trial.expect(resize_by_area(image, size.width, size.height),
                     plain::resize_by_area(pixels, size), tolerance);
      },
      90);
}

TEST(Geometry, CropMatchesPlainVersion) {
  for_each_case(30, [](Case& trial) {
    trial.size.depth = trial.one_of<Index>({1, 1, 6});
    Raster pixels = trial.image(any_format(trial));
    const Image image = trial.input(pixels, 1);
    const Point corner{trial.between(0, trial.size.width - 1),
                       trial.between(0, trial.size.height - 1)};
    const Size size{trial.between(1, trial.size.width - corner.x),
                    trial.between(1, trial.size.height - corner.y), trial.size.depth};
    const Raster expected = plain::make(size, pixels.format(), [&](Point at, int channel) {
      return pixels.get(corner + at, channel);
    });
    trial.expect(crop(image, Box::at(corner, size)), expected);
    trial.expect(crop(invert(invert(image)), Box::at(corner, size)), expected);
  });
}

TEST(Geometry, KeepWhereMatchesPlainVersion) {
  for_each_case(30, [](Case& trial) {
    Raster pixels = trial.image(any_format(trial));
    const Image image = trial.input(pixels);
    const auto most = trial.one_of<Index>({4, 30, 200});
    const Raster cells = plain::make_mask({trial.between(1, most), trial.between(1, most)},
                                          [&](Point) { return trial.between(0, 1) == 0; });
    trial.expect(keep_where(image, trial.flow.read(memory_source(cells)), 7),
                 plain::keep_where(pixels, cells, 7));
  });
}

TEST(Geometry, TracksThePlaceAndSizeOfPixels) {
  Workflow flow;
  const Image full = flow.read(memory_source(Raster({100, 80}, grey_format)), {.mpp = 0.25});
  const ImageInfo info = crop(resize_by_area(full, 50, 20), Box::at({5, 2}, {10, 10})).info();
  EXPECT_EQ(info.mpp, (PerAxis{0.5, 1}));
  EXPECT_EQ(info.to_full_resolution({1, 1}), (PerAxis{12, 12}));
}

}  // namespace
}  // namespace tilewave::test
