#include <array>
#include <numeric>

#include "tilewave/codelets/functors/loop_hints.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/objects/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

using Label = std::int32_t;

constexpr Label unlabelled = 0;

const auto small_levels = [] {
  std::array<Level, 2048> levels{};
  for (Index squared = 0; squared < std::ssize(levels); ++squared)
    levels[squared] = level_of(squared);
  return levels;
}();

/// The watershed of one object. Pixels are places in its patch.
class Watershed {
 public:
  Watershed(Size image, Object object, Scratch& scratch)
      : object_(object),
        patch_(object),
        scratch_(scratch),
        around_{-1, -patch_.stride() - 1, -patch_.stride(), -patch_.stride() + 1,
                1,  patch_.stride() + 1,  patch_.stride(),  patch_.stride() - 1},
        pixels_(scratch.array<Index>(area_of(object))),
        chosen_(scratch.array<Index>(std::ssize(pixels_))),
        distance_(new_levels()),
        relief_(new_levels()),
        highest_(new_levels()),
        labels_(scratch.filled(patch_.size(), unlabelled)) {
    const Scratch::Scope scope(scratch);
    const std::span<const Index> squares = squared_distances(image, object, patch_, scratch);
    Index index = 0;
    patch_.for_each_pixel(object, [&](Index at) {
      const Index squared = squares[index];
      distance_[at] =
          squared < std::ssize(small_levels) ? small_levels[squared] : level_of(squared);
      pixels_[index++] = at;
    });
  }

  /// The reconstruction of the lowered distance under the distance. Two steps on the whole patch
  /// settle the slopes, and Vincent's hybrid method does the rest.
  void level_peaks(Level depth) {
    sweep(highest_, distance_, [depth](Level around, Level distance) {
      return std::min(distance, std::max(around, 0) - depth);
    });
    sweep(relief_, highest_,
          [](Level around, Level distance) { return std::min(distance, around); });
    const auto low = choose([this](Index at) { return relief_[at] < distance_[at]; });
    for (const Index at : low)
      relief_[at] = std::min(distance_[at], std::max(relief_[at], highest(at, 0, 8)));
    std::vector<Index> risen;
    const auto raise = [&](Index from, int first) {
      for (int side = first; side < 8; ++side) {
        const Index at = from + around_[side];
        const Level allowed = std::min(relief_[from], distance_[at]);
        if (allowed <= relief_[at]) continue;
        relief_[at] = allowed;
        risen.push_back(at);
      }
    };
    for (auto place = std::ssize(low) - 1; place >= 0; --place) {
      const Index at = low[place];
      relief_[at] = std::min(distance_[at], std::max(relief_[at], highest(at, 4, 8)));
      raise(at, 4);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows as it is read.
    for (std::size_t next = 0; next < risen.size(); ++next) raise(risen[next], 0);
    sweep(highest_, relief_, [](Level around, Level /*distance*/) { return around; });
  }

  /// Labels the plateaus that have no higher neighbour, in raster order. Returns their number.
  Label find_markers() {
    constexpr Label no_peak = -1;
    const Scratch::Scope scope(scratch_);
    const auto flat = choose([this](Index at) { return is_flat(at); });
    const auto plateau = scratch_.array<Index>(std::ssize(flat));
    Label markers = 0;
    for (const Index start : flat) {
      if (labels_[start] != unlabelled) continue;
      Index size = 0;
      bool is_peak = true;
      labels_[plateau[size++] = start] = no_peak;
      for (Index next = 0; next < size; ++next) {
        for (unsigned sides = level_sides(plateau[next]); sides != 0; sides &= sides - 1) {
          const Index at = plateau[next] + around_[std::countr_zero(sides)];
          is_peak &= is_flat(at);
          if (is_flat(at)) labels_[plateau[size++] = at] = no_peak;
        }
      }
      if (!is_peak) continue;
      ++markers;
      for (const Index at : plateau.first(size)) labels_[at] = markers;
    }
    for (const Index at : flat) labels_[at] = std::max(labels_[at], unlabelled);
    return markers;
  }

  /// A pixel on a slope has a higher neighbour, and so needs to wait for none of its own level.
  void flood() {
    const auto open = highest_first(choose([this](Index at) { return labels_[at] == unlabelled; }));
    std::vector<Index> flat;
    for (const Index at : open) {
      if (!flat.empty() && relief_[flat[0]] != relief_[at]) flood_level(flat);
      if (is_flat(at)) {
        flat.push_back(at);
      } else {
        labels_[at] = lowest_label(at, highest_[at]);
      }
    }
    if (!flat.empty()) flood_level(flat);
  }

  void emit_all(const Emit& emit) const { emit_parts(object_, patch_, labels_, emit); }

 private:
  static constexpr Index block = 8;

  std::span<Level> new_levels() { return scratch_.filled(patch_.size() + block, level_outside); }

  /// Sets each pixel to `combine(the highest of its 3 x 3 in from, its distance)`.
  template <class Combine>
  void sweep(std::span<Level> to, std::span<const Level> from, Combine combine) const {
    const Index stride = patch_.stride();
    const Index count = round_up(patch_.size() - 2 * stride - 2, block) & -block;
    const Level* distance = &distance_[stride + 1];
    const Level* corner = from.data();
    Level* result = &to[stride + 1];
    const auto of_row = [](const Level* row) { return std::max({row[0], row[1], row[2]}); };
    TILEWAVE_INDEPENDENT_STEPS
    for (Index at = 0; at < count; ++at) {
      const Level around = std::max(
          {of_row(corner + at), of_row(corner + at + stride), of_row(corner + at + 2 * stride)});
      result[at] = combine(around, distance[at]);
    }
  }

  /// It holds until the next choice.
  template <class Test>
  std::span<Index> choose(Test test) {
    std::size_t count = 0;
    for (const Index at : pixels_) {
      chosen_[count] = at;
      count += test(at) ? 1 : 0;
    }
    return chosen_.first(count);
  }

  /// A radix sort.
  std::span<Index> highest_first(std::span<Index> pixels) {
    constexpr int digit_bits = 6;
    Level top = level_outside;
    Level bottom = INT32_MAX;
    for (const Index at : pixels) {
      top = std::max(top, relief_[at]);
      bottom = std::min(bottom, relief_[at]);
    }
    auto sorted = scratch_.array<Index>(std::ssize(pixels));
    for (int shift = 0; (Index{top} - bottom) >> shift > 0; shift += digit_bits) {
      std::array<std::size_t, 1 << digit_bits> places{};
      const auto digit = [&](Index at) {
        return ((Index{top} - relief_[at]) >> shift) % places.size();
      };
      for (const Index at : pixels) ++places[digit(at)];
      std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
      for (const Index at : pixels) sorted[places[digit(at)]++] = at;
      std::swap(sorted, pixels);
    }
    return pixels;
  }

  bool is_flat(Index at) const { return highest_[at] == relief_[at]; }

  /// The first four neighbours come before the pixel in raster order.
  Level highest(Index at, int first, int end) const {
    Level level = level_outside;
    for (int side = first; side < end; ++side) level = std::max(level, relief_[at + around_[side]]);
    return level;
  }

  /// A bit for each unlabelled neighbour at the pixel's own level.
  unsigned level_sides(Index at) const {
    unsigned sides = 0;
    for (int side = 0; side < 8; ++side) {
      const Index other = at + around_[side];
      sides |= ((relief_[other] ^ relief_[at]) | labels_[other]) == 0 ? 1U << side : 0;
    }
    return sides;
  }

  /// Among the labelled neighbours at a level.
  Label lowest_label(Index at, Level level) const {
    // Less 1, the lack of a label is the highest number.
    unsigned lowest = ~0U;
    for (const Index step : around_) {
      const unsigned elsewhere = -static_cast<unsigned>(relief_[at + step] != level);
      lowest = std::min(lowest, (labels_[at + step] - 1U) | elsewhere);
    }
    return static_cast<Label>(lowest + 1);
  }

  /// Empties `candidates`, which are all the flat pixels of one level.
  void flood_level(std::vector<Index>& candidates) {
    const Level level = relief_[candidates[0]];
    for (Index left = std::ssize(candidates); left > 0;) {
      round_.clear();
      for (const Index at : candidates) round_.emplace_back(at, lowest_label(at, level));
      candidates.clear();
      std::erase_if(round_, [&](const std::pair<Index, Label>& choice) {
        if (choice.second == unlabelled || labels_[choice.first] != unlabelled) return true;
        labels_[choice.first] = choice.second;
        return false;
      });
      ensure(!round_.empty(), "a level of the watershed is cut off");
      left -= std::ssize(round_);
      if (left == 0) break;
      for (const auto& [from, label] : round_) {
        for (unsigned sides = level_sides(from); sides != 0; sides &= sides - 1)
          candidates.push_back(from + around_[std::countr_zero(sides)]);
      }
    }
  }

  Object object_;
  Patch patch_;
  Scratch& scratch_;
  std::array<Index, 8> around_;
  std::span<Index> pixels_;
  std::span<Index> chosen_;
  std::span<Level> distance_;
  std::span<Level> relief_;
  std::span<Level> highest_;  ///< The relief's, among each pixel and its neighbours.
  std::span<Label> labels_;
  std::vector<std::pair<Index, Label>> round_;
};

}  // namespace

void split_by_distance(Size image, double depth, Object object, const Emit& emit,
                       Scratch& scratch) {
  vectorised([&] {
    Watershed watershed(image, object, scratch);
    watershed.level_peaks(saturate<Level>(depth * levels_per_pixel));
    if (watershed.find_markers() == 1) return emit(object);
    watershed.flood();
    watershed.emit_all(emit);
  });
}

}  // namespace tilewave::detail::cpu
