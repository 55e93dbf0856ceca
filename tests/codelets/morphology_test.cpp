#include "support/cases.hpp"

namespace tilewave::test {
namespace {

void expect_plain_morphology(Case& trial, PixelFormat format, int radius) {
  Raster pixels = trial.image(format);
  const Image image = trial.input(pixels, trial.one_of({0, 1}));
  const auto [element, diagonal] = trial.one_of<std::pair<StructuringElement, Index>>(
      {{square(radius), 2 * radius},
       {diamond(radius), radius},
       {octagon(radius), std::lround(radius * 14.0 / 9)}});
  const Raster eroded = plain::erode(pixels, radius, diagonal);
  const Raster dilated = plain::dilate(pixels, radius, diagonal);
  trial.expect(erode(image, element), eroded);
  trial.expect(dilate(image, element), dilated);
  trial.expect(open(image, element), plain::dilate(eroded, radius, diagonal));
  trial.expect(close(image, element), plain::erode(dilated, radius, diagonal));
}

TEST(Morphology, GreyMatchesPlainVersion) {
  for_each_case(
      40,
      [](Case& trial) {
        trial.size.depth = trial.one_of<Index>({1, 1, 1, 2});
        expect_plain_morphology(trial, {trial.numeric_type(), trial.one_of({1, 1, 3})},
                                static_cast<int>(trial.between(0, 9)));
      },
      50);
}

TEST(Morphology, BinaryMatchesPlainVersion) {
  for_each_case(40, [](Case& trial) {
    expect_plain_morphology(trial, binary_format, static_cast<int>(trial.between(0, 4)));
  });
}

TEST(Morphology, HaloMayExceedWordsTilesAndTheImage) {
  for_each_case(12, [](Case& trial) {
    trial.size = trial.one_of<Size>({{200, 2}, {3, 150}, {11, 9}});
    expect_plain_morphology(trial, trial.one_of({binary_format, grey_format}),
                            trial.one_of({20, 64, 65, 130}));
  });
}

/// A GPU cuts a tile into patches of 64 rows, and of 256 bytes or 2048 bits.
TEST(Morphology, WideTilesMatchPlainVersion) {
  for_each_case(8, [](Case& trial) {
    const bool is_binary = trial.between(0, 1) == 0;
    trial.size = is_binary ? Size{trial.between(2000, 2200), 9} : Size{trial.between(250, 300), 70};
    trial.tile = 2200;
    expect_plain_morphology(trial, is_binary ? binary_format : grey_format, 2);
  });
}

TEST(Morphology, EveryElementHasExactlyItsShape) {
  for_each_case(30, [radius = 0](Case& trial) mutable {
    const Point centre{31, 31};
    trial.size = {63, 63};
    trial.tile = 40;
    const Image dot = trial.flow.read(
        memory_source(plain::make_mask(trial.size, [&](Point at) { return at == centre; })));
    const auto shape = [&](Index diagonal) {
      return plain::make_mask(trial.size, [&](Point at) {
        const Index dx = std::abs(at.x - centre.x);
        const Index dy = std::abs(at.y - centre.y);
        return std::max(dx, dy) <= radius && dx + dy <= diagonal;
      });
    };
    trial.expect(dilate(dot, diamond(radius)), shape(radius));
    trial.expect(dilate(dot, octagon(radius)), shape(std::lround(radius * 14.0 / 9)));
    trial.expect(dilate(dot, square(radius)), shape(Index{2} * radius));
    ++radius;
  });
}

}  // namespace
}  // namespace tilewave::test
