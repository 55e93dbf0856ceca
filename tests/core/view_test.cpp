#include <gtest/gtest.h>

#include <random>

#include "tilewave/core/pixels/raster.hpp"

namespace tilewave {
namespace {

class Views : public testing::Test {
 protected:
  Index below(Index limit) { return static_cast<Index>(random_() % limit); }
  Box any_box() {
    return Box::at({below(80) - 40, below(4), below(2)},
                   {1 + below(200), 1 + below(5), 1 + below(3)});
  }

  static std::vector<Point> points_in(const Box& box) {
    std::vector<Point> points;
    for (Index at = 0; at < box.size().pixels(); ++at) {
      points.push_back(box.begin + Point{at % box.width(), at / box.width() % box.height(),
                                         at / box.width() / box.height()});
    }
    return points;
  }
  static bool holds(const Box& box, Point at) { return box.contains(Box::at(at, {1, 1})); }

  Raster noise(const Box& box, PixelFormat format) {
    Raster pixels(box.size(), format);
    for (const Point at : points_in(Box::of(box.size())))
      pixels.set(at, static_cast<double>(below(2)));
    return pixels;
  }

 private:
  std::mt19937_64 random_{7};
};

TEST_F(Views, ADifferenceCoversEachRemainingPixelOnce) {
  for (int trial = 0; trial < 100; ++trial) {
    const Box box = any_box();
    const Box hole = any_box();
    const std::vector<Box> parts = difference(box, hole);
    for (const Point at : points_in(hull(box, hole))) {
      const auto covers = std::count_if(parts.begin(), parts.end(),
                                        [&](const Box& part) { return holds(part, at); });
      ASSERT_EQ(covers, holds(box, at) && !holds(hole, at) ? 1 : 0);
    }
  }
}

TEST_F(Views, CopyingAndFillingTouchOnlyTheirBoxesAtAnyAlignment) {
  for (int trial = 0; trial < 200; ++trial) {
    const PixelFormat format = trial % 2 == 0 ? binary_format : PixelFormat{SampleType::uint16, 3};
    const Box from = any_box();
    const Box to = any_box();
    const Box filled = any_box();
    const Raster source = noise(from, format);
    const Raster before = noise(to, format);
    Raster after = before;
    copy_pixels(source.view().placed_at(from.begin), after.view().placed_at(to.begin));
    fill_pixels(after.view().placed_at(to.begin), filled, Pixel(format, 1));
    for (const Point at : points_in(to)) {
      const double copied =
          holds(from, at) ? source.get(at - from.begin) : before.get(at - to.begin);
      ASSERT_EQ(after.get(at - to.begin), holds(filled, at) ? 1 : copied);
    }
  }
}

}  // namespace
}  // namespace tilewave
