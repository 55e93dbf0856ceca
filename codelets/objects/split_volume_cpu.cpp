#include <map>
#include <queue>

#include "tilewave/codelets/distance/kernels.hpp"
#include "tilewave/codelets/objects/in_volumes.hpp"

namespace tilewave::detail::cpu {
namespace {

/// The watershed of one object. Voxels are places in its box, with one more all around.
class VolumeWatershed {
 public:
  VolumeWatershed(const ImageInfo& image, Object object, Scratch& scratch)
      : image_(image.size),
        object_(object),
        box_(box_of(object, image_).grown({1, 1, 1})),
        distance_(scratch.filled(box_.size().pixels(), level_outside)),
        relief_(scratch.filled(box_.size().pixels(), level_outside)),
        labels_(scratch.filled<std::int32_t>(box_.size().pixels(), 0)) {
    for (const Run& run : object) {
      for (Index x = 0; x < run.length(); ++x) voxels_.push_back(start_of(run) + x);
    }
    for (Index side = 0; side < 27; ++side) {
      if (side != 13)
        around_.push_back(
            place_of(box_.begin + Point{side % 3 - 1, side / 3 % 3 - 1, side / 9 - 1}));
    }
    measure_distances(physical_spacing(image).value_or(Spacing{1, 1, 1}), scratch);
  }

  /// The reconstruction of the lowered distance under the distance.
  void level_peaks(Level depth) {
    std::priority_queue<std::pair<Level, Index>> queue;
    for (const Index at : voxels_) queue.emplace(relief_[at] = distance_[at] - depth, at);
    while (!queue.empty()) {
      const auto [level, from] = queue.top();
      queue.pop();
      if (level != relief_[from]) continue;
      for (const Index step : around_) {
        const Level allowed = std::min(level, distance_[from + step]);
        if (allowed > relief_[from + step])
          queue.emplace(relief_[from + step] = allowed, from + step);
      }
    }
  }

  /// Labels the plateaus that have no higher neighbour. Returns their number.
  std::int32_t find_markers() {
    constexpr std::int32_t no_peak = -1;
    std::int32_t markers = 0;
    std::vector<Index> plateau;
    for (const Index start : voxels_) {
      if (labels_[start] != 0) continue;
      plateau = {start};
      labels_[start] = no_peak;
      bool is_peak = true;
      for (std::size_t next = 0; next < plateau.size(); ++next) {
        for (const Index step : around_) {
          const Index at = plateau[next] + step;
          is_peak = is_peak && relief_[at] <= relief_[start];
          if (relief_[at] == relief_[start] && labels_[at] == 0)
            labels_[plateau.emplace_back(at)] = no_peak;
        }
      }
      if (!is_peak) continue;
      ++markers;
      for (const Index at : plateau) labels_[at] = markers;
    }
    for (const Index at : voxels_) labels_[at] = std::max(labels_[at], 0);
    return markers;
  }

  /// The highest voxel first, and of equal ones that which was reached first.
  void flood() {
    std::priority_queue<std::tuple<Level, Index, Index>> queue;
    Index age = 0;
    for (const Index at : voxels_) {
      if (labels_[at] != 0) queue.emplace(distance_[at], --age, at);
    }
    while (!queue.empty()) {
      const Index from = std::get<2>(queue.top());
      queue.pop();
      for (const Index step : around_) {
        const Index at = from + step;
        if (labels_[at] != 0 || distance_[at] == level_outside) continue;
        labels_[at] = labels_[from];
        queue.emplace(distance_[at], --age, at);
      }
    }
  }

  void emit_all(const Emit& emit) const {
    std::map<std::int32_t, std::vector<Run>> parts;
    for (const Run& run : object_) {
      const std::int32_t* row = &labels_[start_of(run)];
      for (std::int32_t begin = 0, end = 1; end <= run.length(); ++end) {
        if (end < run.length() && row[end] == row[begin]) continue;
        parts[row[begin]].push_back({run.y, run.begin + begin, run.begin + end});
        begin = end;
      }
    }
    for (const auto& [label, part] : parts) emit(part);
  }

 private:
  Index place_of(Point voxel) const {
    const Point at = voxel - box_.begin;
    return (at.z * box_.height() + at.y) * box_.width() + at.x;
  }
  Index start_of(const Run& run) const { return place_of(voxel_of(run.first(), image_)); }

  void measure_distances(const Spacing& spacing, Scratch& scratch) {
    const Scratch::Scope scope(scratch);
    const double finest = *std::min_element(spacing.begin(), spacing.end());
    View from = scratch.image(box_, {SampleType::float32});
    View to = scratch.image(box_, from.format);
    std::fill_n(from.row<float>(0), box_.size().pixels(), 0);
    for (const Index at : voxels_) from.row<float>(0)[at] = INFINITY;
    // What lies beyond the image is no background.
    const Box inside = intersection(box_, Box::of(image_));
    const auto apexes =
        scratch.array<std::int32_t>(std::max({box_.width(), box_.height(), box_.depth()}));
    for (const Axis axis : {Axis::x, Axis::y, Axis::z}) {
      const LineBundle lines{axis, from.part(inside), to.part(inside)};
      const Size items = lines.items();
      for (Index item = 0; item < items.pixels(); ++item) {
        const Point first{item % items.width, item / items.width % items.height,
                          item / items.width / items.height};
        spread_along(lines.line<float>(lines.input, first), lines.line<float>(lines.output, first),
                     lines.length(), spacing.at(static_cast<int>(axis)) / finest, apexes.data());
      }
      std::swap(from, to);
    }
    for (const Index at : voxels_)
      distance_[at] = saturate<Level>(levels_per_pixel * std::sqrt(from.row<float>(0)[at]));
  }

  Size image_;
  Object object_;
  Box box_;
  std::vector<Index> voxels_;
  std::vector<Index> around_;
  std::span<Level> distance_;
  std::span<Level> relief_;
  std::span<std::int32_t> labels_;
};

}  // namespace

void split_in_volume(const ImageInfo& image, double depth, Object object, const Emit& emit,
                     Scratch& scratch) {
  VolumeWatershed watershed(image, object, scratch);
  watershed.level_peaks(saturate<Level>(depth * levels_per_pixel));
  if (watershed.find_markers() == 1) return emit(object);
  watershed.flood();
  watershed.emit_all(emit);
}

}  // namespace tilewave::detail::cpu
