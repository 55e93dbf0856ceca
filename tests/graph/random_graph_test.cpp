// The planner must not change a result, however a graph mixes the patterns.

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

struct Twin {
  Image tiled;
  Raster plain;
};

class RandomGraph {
 public:
  explicit RandomGraph(Case& trial) : trial_(trial) {
    for (int count = 0; count < 2; ++count) {
      Raster pixels = trial.image(grey_format);
      const Image image = trial.input(pixels, 3);
      greys_.push_back({image, pixels});
    }
    masks_.push_back(threshold(greys_[0]));
  }

  void grow() {
    const bool adds_grey = trial_.between(0, 1) == 0;
    Twin next = adds_grey ? new_grey(any(greys_), any(greys_)) : new_mask(any(masks_), any(masks_));
    if (trial_.between(0, 2) == 0) trial_.expect(next.tiled, next.plain);
    (adds_grey ? greys_ : masks_).push_back(std::move(next));
  }

  void expect_last() {
    trial_.expect(greys_.back().tiled, greys_.back().plain);
    trial_.expect(label(masks_.back().tiled),
                  plain::label(masks_.back().plain, Connectivity::eight));
  }

 private:
  /// Recent ones are likelier, which makes long chains.
  const Twin& any(const std::vector<Twin>& twins) {
    const Index last = std::ssize(twins) - 1;
    return twins[std::max(trial_.between(0, last), trial_.between(0, last))];
  }

  Twin threshold(const Twin& a) const {
    return {a.tiled > 40,
            plain::make_mask(trial_.size, [&](Point at) { return a.plain.get(at) > 40; })};
  }

  Twin morphology(const Twin& a) {
    const auto radius = static_cast<int>(trial_.between(1, 2));
    if (trial_.between(0, 1) == 0)
      return {erode(a.tiled, diamond(radius)), plain::erode(a.plain, radius, radius)};
    return {dilate(a.tiled, diamond(radius)), plain::dilate(a.plain, radius, radius)};
  }

  Twin new_grey(const Twin& a, const Twin& b) {
    const Size size = trial_.size;
    switch (trial_.between(0, 6)) {
      case 0:
        return {a.tiled - b.tiled, plain::make(size, grey_format, [&](Point at, int) {
                  return a.plain.get(at) - b.plain.get(at);
                })};
      case 1:
        return {invert(a.tiled), plain::make(size, grey_format,
                                             [&](Point at, int) { return 255 - a.plain.get(at); })};
      case 2:
        return {reconstruct(a.tiled, b.tiled),
                plain::reconstruct(a.plain, b.plain, Connectivity::eight)};
      case 3: {
        const Size small{divide_up(size.width, 3), divide_up(size.height, 3)};
        return {resize_by_area(resize_by_area(a.tiled, small.width, small.height), size.width,
                               size.height),
                plain::resize_by_area(plain::resize_by_area(a.plain, small), size)};
      }
      case 4: {
        const Twin& cells = any(masks_);
        return {keep_where(a.tiled, cells.tiled, 9), plain::keep_where(a.plain, cells.plain, 9)};
      }
      default:
        return morphology(a);
    }
  }

  Twin new_mask(const Twin& a, const Twin& b) {
    switch (trial_.between(0, 6)) {
      case 0:
        return {a.tiled & ~b.tiled, plain::make_mask(trial_.size, [&](Point at) {
                  return a.plain.get(at) > b.plain.get(at);
                })};
      case 1:
        return {fill_holes(a.tiled), plain::fill_holes(a.plain, Connectivity::four)};
      case 2:
        return {select_seeded(a.tiled, b.tiled),
                plain::select_seeded(a.plain, b.plain, Connectivity::eight)};
      case 3:
      case 4:
        return threshold(any(greys_));
      default:
        return morphology(a);
    }
  }

  Case& trial_;
  std::vector<Twin> greys_;
  std::vector<Twin> masks_;
};

TEST(RandomGraph, MatchesPlainVersion) {
  for_each_case(
      80,
      [](Case& trial) {
        RandomGraph graph(trial);
        for (Index nodes = trial.between(3, 16); nodes > 0; --nodes) graph.grow();
        graph.expect_last();
      },
      75);
}

}  // namespace
}  // namespace tilewave::test
