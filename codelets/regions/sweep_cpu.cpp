#include <memory>

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/regions/forest.hpp"

namespace tilewave::detail {
namespace {

constexpr int block_level = 6;
constexpr Index block_side = 1 << block_level;

/// The lowest levels within one block of the tile.
///
/// If all colours of a square lie in a box whose diagonal is below the threshold, so do all means,
/// and the square ends as one region. Vector code finds the largest such squares. Most pixels of a
/// photograph lie in one, and their seams need no walk.
class BlockSweep {
 public:
  BlockSweep(const RegionForest& forest, const ConstView& guide) : forest_(forest), guide_(guide) {}

  void run(Point corner) {
    corner_ = corner;
    size_ = {std::min(block_side, guide_.width() - corner.x),
             std::min(block_side, guide_.height() - corner.y)};
    vectorised([this] { build_pyramid(); });
    vectorised([this] { sweep<block_level>(0, 0); });
    flatten();
  }

  std::int32_t regions() const { return next_; }

 private:
  /// Each level follows the one below in one array, so that level 0 is the pixels.
  static constexpr Index start_of(int level) {
    return (4 * block_side * block_side - 4 * (block_side >> level) * (block_side >> level)) / 3;
  }
  static constexpr Index cells = (4 * block_side * block_side - 1) / 3;

  struct Plane {
    std::array<std::uint8_t, cells> lowest;
    std::array<std::uint8_t, cells> highest;
    std::array<std::int32_t, cells> sum;
  };

  template <int Channels>
  void split_channels() {
    for (Index y = 0; y < size_.height; ++y) {
      const std::uint8_t* __restrict pixels =
          guide_.row<std::uint8_t>(corner_.y + y) + corner_.x * Channels;
      for (Index x = 0, width = size_.width; x < width; ++x) {
        for (int channel = 0; channel < Channels; ++channel)
          planes_[channel].lowest[y * block_side + x] = pixels[x * Channels + channel];
      }
    }
  }

  template <class From, class To, class Combine>
  static void halve(const From* __restrict from, To* __restrict to, Index side, Combine combine) {
    for (Index y = 0; y < side; ++y) {
      const From* upper = from + 4 * y * side;
      const From* lower = upper + 2 * side;
      for (Index x = 0; x < side; ++x) {
        to[y * side + x] = combine(combine(upper[2 * x], lower[2 * x]),
                                   combine(upper[2 * x + 1], lower[2 * x + 1]));
      }
    }
  }

  template <int Level>
  static void build_levels(Plane& plane) {
    constexpr Index side = block_side >> Level;
    constexpr Index from = start_of(Level - 1);
    constexpr Index to = start_of(Level);
    const auto least = [](std::uint8_t a, std::uint8_t b) { return std::min(a, b); };
    const auto most = [](std::uint8_t a, std::uint8_t b) { return std::max(a, b); };
    halve(&plane.lowest[from], &plane.lowest[to], side, least);
    if constexpr (Level == 1) {
      halve(plane.lowest.data(), &plane.highest[to], side, most);
      halve(plane.lowest.data(), &plane.sum[to], side, std::plus<int>());
    } else {
      halve(&plane.highest[from], &plane.highest[to], side, most);
      halve(&plane.sum[from], &plane.sum[to], side, std::plus<int>());
    }
    if constexpr (Level < block_level) build_levels<Level + 1>(plane);
  }

  /// Cells that reach beyond the tile get arbitrary values.
  void build_pyramid() {
    const int channels = guide_.format.channels;
    if (channels == 1) split_channels<1>();
    if (channels == 2) split_channels<2>();
    if (channels == 3) split_channels<3>();
    for (int channel = 0; channel < channels; ++channel) build_levels<1>(planes_.at(channel));
    const int limit = forest_.likeness.square_in_parts;
    for (Index cell = start_of(1); cell < cells; ++cell) {
      int diagonal = 0;
      for (const Plane& plane : planes_) {
        const int range = plane.highest[cell] - plane.lowest[cell];
        diagonal += range * range;
      }
      is_even_[cell] = Likeness::parts * diagonal < limit ? 1 : 0;
    }
  }

  template <int Level>
  void add_region(Index x, Index y, Index cell) {
    constexpr Index side = 1 << Level;
    const std::int32_t region = next_++;
    forest_.parents[region] = region;
    forest_.regions[region].area = side * side;
    for (int channel = 0; channel < Shade::most_channels; ++channel) {
      const Plane& plane = planes_[channel];
      forest_.regions[region].sums[channel] = Level == 0 ? plane.lowest[cell] : plane.sum[cell];
    }
    for (Index row = 0; row < side; ++row)
      std::fill_n(&labels_[(y + row) * block_side + x], side, region);
  }

  template <int Level>
  void sweep(Index x, Index y) {
    constexpr Index side = 1 << Level;
    const Index cell = start_of(Level) + (y >> Level) * (block_side >> Level) + (x >> Level);
    if constexpr (Level == 0) {
      add_region<0>(x, y, cell);
    } else if (is_even_[cell] != 0 && x + side <= size_.width && y + side <= size_.height) {
      add_region<Level>(x, y, cell);
    } else {
      constexpr Index half = side / 2;
      for (Index part = 0; part < 4; ++part) {
        const Point at{x + part % 2 * half, y + part / 2 * half};
        if (at.x < size_.width && at.y < size_.height) sweep<Level - 1>(at.x, at.y);
      }
      RegionForest own = forest_;
      own.labels = {reinterpret_cast<std::byte*>(labels_.data()),
                    Box::of(size_),
                    {},
                    block_side * sizeof(std::int32_t)};
      own.join({x + half, y}, Axis::x, half);
      own.join({x + half, y + half}, Axis::x, half);
      own.join({x, y + half}, Axis::y, side);
    }
  }

  /// Keeps only the roots, so that the tile's forest stays small.
  void flatten() {
    const std::int32_t end = next_;
    std::int32_t* parents = forest_.parents;
    next_ = kept_;
    for (std::int32_t region = kept_; region < end; ++region) {
      if (parents[region] != region) continue;
      new_label_[region - kept_] = next_;
      forest_.regions[next_++] = forest_.regions[region];
    }
    for (std::int32_t region = kept_; region < end; ++region)
      new_label_[region - kept_] = new_label_[forest_.root(region) - kept_];
    for (Index y = 0; y < size_.height; ++y) {
      std::int32_t* row = forest_.labels.row<std::int32_t>(corner_.y + y) + corner_.x;
      const std::int32_t first = kept_;
      for (Index x = 0, width = size_.width; x < width; ++x)
        row[x] = new_label_[labels_[y * block_side + x] - first];
    }
    for (; kept_ < next_; ++kept_) parents[kept_] = kept_;
  }

  RegionForest forest_;
  ConstView guide_;
  Point corner_;
  Size size_;
  std::int32_t kept_ = 0;  ///< Regions of the earlier blocks.
  std::int32_t next_ = 0;
  std::array<Plane, Shade::most_channels> planes_{};
  std::array<std::uint8_t, cells> is_even_{};
  std::array<std::int32_t, block_side * block_side> labels_{};
  std::array<std::int32_t, block_side * block_side> new_label_{};
};

}  // namespace

void cpu::sweep_regions(Likeness likeness, const KernelCall& call) {
  const Size size = call.output.box.size();
  // Left untouched, so that only the part in use takes memory.
  const auto parents = std::make_unique_for_overwrite<std::int32_t[]>(size.pixels());
  const auto regions = std::make_unique_for_overwrite<RegionForest::Sums[]>(size.pixels());
  const RegionForest forest{likeness, call.output, parents.get(), regions.get()};
  const auto blocks = std::make_unique<BlockSweep>(forest, call.inputs[0]);
  for (Index y = 0; y < size.height; y += block_side) {
    for (Index x = 0; x < size.width; x += block_side) blocks->run({x, y});
  }
  for (Index side = block_side; side < std::max(size.width, size.height); side *= 2) {
    for (Index y = 0; y < size.height; y += 2 * side) {
      for (Index x = 0; x < size.width; x += 2 * side) {
        forest.join({x + side, y}, Axis::x, side);
        forest.join({x + side, y + side}, Axis::x, side);
        forest.join({x, y + side}, Axis::y, 2 * side);
      }
    }
  }
  for (std::int32_t region = 0; region < blocks->regions(); ++region)
    parents[region] = forest.root(region);
  for (Index y = 0; y < size.height; ++y) {
    std::int32_t* row = call.output.row<std::int32_t>(y);
    for (Index x = 0; x < size.width; ++x) row[x] = parents[row[x]];
  }
}

}  // namespace tilewave::detail
