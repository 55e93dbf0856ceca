#include <map>
#include <numeric>

#include "support/cases.hpp"
#include "tilewave/codelets/regions/likeness.hpp"

namespace tilewave::test {
namespace {

/// The whole image, level by level, in integers alone. A region's root is its first pixel.
class PlainSweep {
 public:
  PlainSweep(const Raster& image, const RegionOptions& options)
      : size_(image.size()), parents_(size_.pixels()), sums_(size_.pixels()) {
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const Point at : plain::pixels_of(size_)) {
      Sums& sums = sums_[root(at)];
      sums[area] = 1;
      for (int channel = 0; channel < image.format().channels; ++channel)
        sums[channel] = options.sigma == 0 ? static_cast<Index>(image.get(at, channel))
                                           : blurred(image, at, channel);
    }
    threshold_ = static_cast<Index>(2 * options.threshold);
    for (Index side = 1; side < std::max(size_.width, size_.height); side *= 2) {
      for (Index y = 0; y < size_.height; y += side) {
        for (Index x = side; x < size_.width; x += 2 * side) seam({x, y}, {1, 0}, {0, 1}, side);
      }
      for (Index y = side; y < size_.height; y += 2 * side) {
        for (Index x = 0; x < size_.width; x += 2 * side) seam({x, y}, {0, 1}, {1, 0}, 2 * side);
      }
    }
    while (absorb(options.min_size)) {
    }
  }

  Raster labels() {
    std::map<Index, Index> ids;
    return plain::make(size_, {SampleType::int32, 1}, [&](Point at, int) {
      return static_cast<double>(ids.try_emplace(root(at), std::ssize(ids) + 1).first->second);
    });
  }

 private:
  using Sums = std::array<Index, 4>;
  static constexpr int area = 3;

  Index blurred(const Raster& image, Point at, int channel) const {
    constexpr std::array<Index, 5> weights{6, 58, 128, 58, 6};
    Index sum = 0;
    for (const Point tap : plain::pixels_of({5, 5})) {
      const Point from{std::clamp<Index>(at.x + tap.x - 2, 0, size_.width - 1),
                       std::clamp<Index>(at.y + tap.y - 2, 0, size_.height - 1)};
      sum += weights[tap.x] * weights[tap.y] * static_cast<Index>(image.get(from, channel));
    }
    return (sum + 32768) >> 16;
  }

  Index root(Point at) { return root(at.y * size_.width + at.x); }
  Index root(Index pixel) {
    return parents_[pixel] == pixel ? pixel : parents_[pixel] = root(parents_[pixel]);
  }

  void unite(Index a, Index b) {
    const Index first = std::min(root(a), root(b));
    const Index second = std::max(root(a), root(b));
    if (first == second) return;
    parents_[second] = first;
    for (int part = 0; part < 4; ++part) sums_[first][part] += sums_[second][part];
  }

  __int128 squared_area(Index region) const {
    return __int128{sums_[region][area]} * sums_[region][area];
  }

  /// The squared distance, times both squared areas.
  __int128 distance(Index a, Index b) const {
    __int128 total = 0;
    for (int channel = 0; channel < 3; ++channel) {
      const __int128 gap = sums_[a][channel] * sums_[b][area] - sums_[b][channel] * sums_[a][area];
      total += gap * gap;
    }
    return total;
  }

  void edge(Point from, Point to) {
    if (!plain::is_inside(from, size_) || !plain::is_inside(to, size_)) return;
    const Index a = root(from);
    const Index b = root(to);
    if (4 * distance(a, b) < squared_area(a) * squared_area(b) * threshold_ * threshold_)
      unite(a, b);
  }

  void seam(Point start, Point across, Point along, Index length) {
    Point at = start;
    for (Index done = 0; done < length; ++done, at = at + along) edge(at - across, at);
    at = start;
    for (Index done = 1; done < length; ++done, at = at + along) {
      edge(at - across, at + along);
      edge(at - across + along, at);
    }
  }

  bool absorb(Index min_size) {
    std::map<Index, Index> choices;
    for (const Point at : plain::pixels_of(size_)) {
      const Index small = root(at);
      if (sums_[small][area] >= min_size) continue;
      for (const Point offset : plain::pixels_of({3, 3})) {
        const Point beside = at + offset - Point{1, 1};
        if (!plain::is_inside(beside, size_) || root(beside) == small) continue;
        const Index other = root(beside);
        Index& best = choices.try_emplace(small, other).first->second;
        if (std::pair(distance(small, other) * squared_area(best), other) <
            std::pair(distance(small, best) * squared_area(other), best)) {
          best = other;
        }
      }
    }
    for (const auto& [small, best] : choices) unite(small, best);
    return !choices.empty();
  }

  Size size_;
  std::vector<Index> parents_;
  std::vector<Sums> sums_;
  Index threshold_;  ///< In halves.
};

Raster means_over(const Raster& labels, const Raster& image) {
  std::map<std::pair<double, int>, std::pair<double, double>> sums;
  for (const Point at : plain::pixels_of(image.size())) {
    for (int channel = 0; channel < image.format().channels; ++channel) {
      auto& [sum, count] = sums[{labels.get(at), channel}];
      sum += image.get(at, channel);
      ++count;
    }
  }
  return plain::make(image.size(), image.format(), [&](Point at, int channel) {
    const auto [sum, count] = sums.at({labels.get(at), channel});
    return std::floor(sum / count + 0.5);
  });
}

/// Few shades make ties, and distances that equal the threshold. Slopes make the order matter.
Raster picture(Case& trial) {
  const PixelFormat format{SampleType::uint8, trial.one_of({1, 2, 3, 3})};
  const Index kind = trial.between(0, 3);
  if (kind < 2) return trial.image(format);
  return plain::make(trial.size, format, [&](Point at, int channel) {
    const Index slope = std::abs((at.x * (channel + 1) + 2 * at.y) % 400 - 200);
    return static_cast<double>(kind == 2 ? 10 * trial.between(0, 3) : slope + trial.between(0, 25));
  });
}

TEST(Regions, AreThoseOfAPlainSweepAndConnected) {
  for_each_case(60, [](Case& trial) {
    Raster pixels = picture(trial);
    const Image image = trial.input(pixels);
    const RegionOptions options{.threshold = trial.one_of({0.0, 3.5, 10.0, 10.0, 30.0, 30.0, 90.0}),
                                .min_size = trial.one_of<Index>({0, 2, 20, 20, 400, 1'000'000}),
                                .sigma = trial.one_of({0.0, 0.8})};
    const Raster labels = PlainSweep(pixels, options).labels();
    EXPECT_TRUE(same_pixels(plain::label(labels, Connectivity::eight), labels));
    const Regions regions = find_regions(image, options);
    trial.expect(label(regions), labels);
    trial.expect(mean_colours(regions), means_over(labels, pixels));
  });
}

TEST(Regions, OfAnySizeAreComparedExactly) {
  for (const Index area : {Index{3}, Index{1} << 15, Index{1} << 25, Index{999'999'999'999}}) {
    const auto shade = [area](Index red, Index green, Index more) {
      return ColourSums{area, {red * area + more, green * area, 0}};
    };
    const ColourSums from{area + 2, {100 * (area + 2), 0, 0}};
    const detail::Likeness within_five{25 * detail::Likeness::parts};
    for (const Index more : {-1, 0, 1}) {
      EXPECT_EQ(detail::regions_merge(within_five, from, shade(103, 4, more)), more < 0);
      EXPECT_EQ(detail::compare_distances(from, shade(103, 4, more), shade(95, 0, 0)), more);
    }
  }
}

TEST(Regions, HaveATableThatCanBeSummarised) {
  Workflow flow;
  const Raster stripes =
      plain::make({50, 21}, grey_format, [](Point at, int) { return 50 * (at.x / 10); });
  const auto summary =
      flow.summarise_groups(measure(find_regions(flow.read(memory_source(stripes)), {.sigma = 0})),
                            "mean_intensity", 200);
  run_workflow(flow, {.tile = 8});
  for (Index shade = 1; shade <= 200; ++shade)
    EXPECT_EQ(summary.get()[shade - 1].rows, shade % 50 == 0 ? 1 : 0);
}

}  // namespace
}  // namespace tilewave::test
