#include <array>

#include "tilewave/codelets/objects/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

using Label = std::int32_t;

constexpr Label unlabelled = 0;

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
        distance_(scratch.filled(patch_.size(), level_outside)),
        relief_(scratch.filled(patch_.size(), level_outside)),
        labels_(scratch.filled(patch_.size(), unlabelled)) {
    const std::span<const Index> squared = squared_distances(image, object, patch_, scratch);
    Index index = 0;
    patch_.for_each_pixel(object, [&](Index at) {
      distance_[at] = level_of(squared[index]);
      pixels_[index++] = at;
    });
  }

  /// The reconstruction of the lowered distance under the distance, by Vincent's hybrid method.
  void level_peaks(Level depth) {
    for (const Index at : pixels_) {
      relief_[at] = std::min(distance_[at], std::max(distance_[at] - depth, highest(at, 0, 4)));
    }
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
    for (auto place = std::ssize(pixels_) - 1; place >= 0; --place) {
      const Index at = pixels_[place];
      relief_[at] = std::min(distance_[at], std::max(relief_[at], highest(at, 4, 8)));
      raise(at, 4);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows as it is read.
    for (std::size_t next = 0; next < risen.size(); ++next) raise(risen[next], 0);
  }

  /// Labels the plateaus that have no higher neighbour, in raster order. Returns their number.
  Label find_markers() {
    constexpr Label no_peak = -1;
    const auto plateau = scratch_.array<Index>(std::ssize(pixels_));
    Label markers = 0;
    for (const Index start : pixels_) {
      if (labels_[start] != unlabelled || highest(start, 0, 8) > relief_[start]) continue;
      Index size = 0;
      bool is_peak = true;
      labels_[plateau[size++] = start] = no_peak;
      for (Index next = 0; next < size; ++next) {
        for (const Index step : around_) {
          const Index at = plateau[next] + step;
          is_peak &= relief_[at] <= relief_[start];
          if (relief_[at] == relief_[start] && labels_[at] == unlabelled) {
            labels_[plateau[size++] = at] = no_peak;
          }
        }
      }
      if (!is_peak) continue;
      ++markers;
      for (const Index at : plateau.first(size)) labels_[at] = markers;
    }
    if (markers > 1) {
      for (const Index at : pixels_) labels_[at] = std::max(labels_[at], unlabelled);
    }
    return markers;
  }

  void flood() {
    // Each key holds a level above a place in the list of pixels.
    const auto keys = scratch_.array<std::uint64_t>(std::ssize(pixels_));
    std::size_t count = 0;
    for (std::size_t index = 0; index < pixels_.size(); ++index) {
      if (labels_[pixels_[index]] != unlabelled) continue;
      keys[count++] =
          static_cast<std::uint64_t>(Index{INT32_MAX} - relief_[pixels_[index]]) << 32 | index;
    }
    std::sort(keys.begin(), keys.begin() + static_cast<Index>(count));
    std::vector<Index> level;
    for (std::size_t next = 0; next < count; ++next) {
      level.push_back(pixels_[keys[next] & UINT32_MAX]);
      if (next + 1 == count || keys[next + 1] >> 32 != keys[next] >> 32) flood_level(level);
    }
  }

  void emit_all(const Emit& emit) const { emit_parts(object_, patch_, labels_, emit); }

 private:
  /// The first four neighbours come before the pixel in raster order.
  Level highest(Index at, int first, int end) const {
    Level level = level_outside;
    for (int side = first; side < end; ++side) level = std::max(level, relief_[at + around_[side]]);
    return level;
  }

  /// That of the highest labelled neighbour; the lowest label on a tie.
  Label best_label(Index at) const {
    Level level = level_outside;
    Label label = unlabelled;
    for (const Index step : around_) {
      const Label offered = labels_[at + step];
      const Level height = relief_[at + step];
      if (offered == unlabelled || height < level || (height == level && offered > label)) continue;
      level = height;
      label = offered;
    }
    return label;
  }

  /// Empties `candidates`, which are all the pixels of one level.
  void flood_level(std::vector<Index>& candidates) {
    const Level level = relief_[candidates[0]];
    for (Index left = std::ssize(candidates); left > 0;) {
      round_.clear();
      for (const Index at : candidates) round_.emplace_back(at, best_label(at));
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
        for (const Index step : around_) {
          if (relief_[from + step] == level && labels_[from + step] == unlabelled) {
            candidates.push_back(from + step);
          }
        }
      }
    }
  }

  Object object_;
  Patch patch_;
  Scratch& scratch_;
  std::array<Index, 8> around_;
  std::span<Index> pixels_;
  std::span<Level> distance_;
  std::span<Level> relief_;
  std::span<Label> labels_;
  std::vector<std::pair<Index, Label>> round_;
};

}  // namespace

void split_by_distance(Size image, double depth, Object object, const Emit& emit,
                       Scratch& scratch) {
  if (area_of(object) > UINT32_MAX) throw Error("watershed: an object has more than 2^32 pixels");
  Watershed watershed(image, object, scratch);
  watershed.level_peaks(saturate<Level>(depth * levels_per_pixel));
  const Label markers = watershed.find_markers();
  if (markers == 1) {
    emit(object);
    return;
  }
  watershed.flood();
  watershed.emit_all(emit);
}

}  // namespace tilewave::detail::cpu
