#include <memory>

#include "tilewave/codelets/functors/loop_hints.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/regions/forest.hpp"

namespace tilewave::detail {
namespace {

constexpr int block_level = 6;
constexpr Index block_side = 1 << block_level;

/// The lowest levels within one block of the tile.
///
/// Most squares of a photograph end as one region in the plainest way: each quarter is one, the
/// upper two merge, the lower two merge, and so do the halves. That follows from a pyramid of sums
/// alone, in vector code. Only the seams of the other squares are walked.
class BlockSweep {
 public:
  BlockSweep(const RegionForest& forest, const ConstView& guide)
      : forest_(forest), tile_labels_(forest.labels), guide_(guide) {
    forest_.labels = View::packed(reinterpret_cast<std::byte*>(labels_.data()),
                                  Box::of({block_side, block_side}), tile_labels_.format);
    std::fill_n(is_whole_.begin(), start_of(1), 1);
  }

  void run(Point corner) {
    corner_ = corner;
    size_ = {std::min(block_side, guide_.width() - corner.x),
             std::min(block_side, guide_.height() - corner.y)};
    forest_.labels.box = Box::of(size_);
    vectorised([this] {
      if (guide_.format.channels == 1) split_channels<1>();
      if (guide_.format.channels == 2) split_channels<2>();
      if (guide_.format.channels == 3) split_channels<3>();
      build_levels<1>();
    });
    sweep<block_level>(0, 0);
    flatten();
  }

  std::int32_t regions() const { return next_; }

 private:
  /// Each level follows the one below in one array, so that level 0 is the pixels.
  static constexpr Index start_of(int level) {
    return (4 * block_side * block_side - 4 * (block_side >> level) * (block_side >> level)) / 3;
  }
  static constexpr Index cells = (4 * block_side * block_side - 1) / 3;

  template <int Channels>
  void split_channels() {
    for (Index y = 0; y < size_.height; ++y) {
      const std::uint8_t* __restrict pixels =
          guide_.row<std::uint8_t>(corner_.y + y) + corner_.x * Channels;
      for (Index x = 0, width = size_.width; x < width; ++x) {
        for (int channel = 0; channel < Channels; ++channel)
          sums_[channel][y * block_side + x] = pixels[x * Channels + channel];
      }
    }
  }

  /// Cells that reach beyond the tile get arbitrary values.
  template <int Level>
  void build_levels() {
    using Square = std::conditional_t<Level <= 3, std::int32_t, Index>;
    constexpr Index side = block_side >> Level;
    constexpr Index quarter = Index{1} << 2 * (Level - 1);
    const auto limit_for = [this](Index area) {
      return static_cast<Square>(
          divide_up(forest_.likeness.square_in_parts * area * area, Likeness::parts));
    };
    const Square quarter_limit = limit_for(quarter);
    const Square half_limit = limit_for(2 * quarter);
    for (Index y = 0; y < side; ++y) {
      TILEWAVE_INDEPENDENT_STEPS
      for (Index x = 0; x < side; ++x) {
        const Index cell = start_of(Level) + y * side + x;
        const Index upper = start_of(Level - 1) + 4 * y * side + 2 * x;
        const Index lower = upper + 2 * side;
        std::array<Square, 3> distances{};
        for (int channel = 0; channel < ColourSums::most_channels; ++channel) {
          auto& sums = sums_[channel];
          const std::int32_t top = sums[upper] + sums[upper + 1];
          const std::int32_t bottom = sums[lower] + sums[lower + 1];
          const std::array<Square, 3> gaps{sums[upper] - sums[upper + 1],
                                           sums[lower] - sums[lower + 1], top - bottom};
          for (int seam = 0; seam < 3; ++seam) distances[seam] += gaps[seam] * gaps[seam];
          sums[cell] = top + bottom;
        }
        is_whole_[cell] = is_whole_[upper] & is_whole_[upper + 1] & is_whole_[lower] &
                          is_whole_[lower + 1] &
                          static_cast<int>(std::max(distances[0], distances[1]) < quarter_limit) &
                          static_cast<int>(distances[2] < half_limit);
      }
    }
    if constexpr (Level < block_level) build_levels<Level + 1>();
  }

  template <int Level>
  void add_region(Index x, Index y, Index cell) {
    constexpr Index side = 1 << Level;
    const std::int32_t region = next_++;
    forest_.parents[region] = region;
    forest_.regions[region].area = side * side;
    for (int channel = 0; channel < ColourSums::most_channels; ++channel)
      forest_.regions[region].sums[channel] = sums_[channel][cell];
    for (Index row = 0; row < side; ++row)
      std::fill_n(&labels_[(y + row) * block_side + x], side, region);
  }

  template <int Level>
  void sweep(Index x, Index y) {
    constexpr Index side = 1 << Level;
    if (x >= size_.width || y >= size_.height) return;
    const Index cell = start_of(Level) + (y >> Level) * (block_side >> Level) + (x >> Level);
    if (is_whole_[cell] != 0 && x + side <= size_.width && y + side <= size_.height)
      return add_region<Level>(x, y, cell);
    if constexpr (Level > 0) {
      constexpr Index half = side / 2;
      for (Index part = 0; part < 4; ++part)
        sweep<Level - 1>(x + part % 2 * half, y + part / 2 * half);
      forest_.join_quarters({x, y}, half);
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
      std::int32_t* row = tile_labels_.row<std::int32_t>(corner_.y + y) + corner_.x;
      const std::int32_t first = kept_;
      for (Index x = 0, width = size_.width; x < width; ++x)
        row[x] = new_label_[labels_[y * block_side + x] - first];
    }
    for (; kept_ < next_; ++kept_) parents[kept_] = kept_;
  }

  RegionForest forest_;  ///< With the block's own labels.
  View tile_labels_;
  ConstView guide_;
  Point corner_;
  Size size_;
  std::int32_t kept_ = 0;  ///< Regions of the earlier blocks.
  std::int32_t next_ = 0;
  std::array<std::array<std::int32_t, cells>, ColourSums::most_channels> sums_{};
  std::array<std::int32_t, cells> is_whole_{};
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
      for (Index x = 0; x < size.width; x += 2 * side) forest.join_quarters({x, y}, side);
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
