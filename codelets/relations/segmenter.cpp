#include "tilewave/codelets/relations/segmenter.hpp"

#include <fmt/core.h>

#include "tilewave/codelets/objects/in_volumes.hpp"
#include "tilewave/codelets/relations/overlap.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/core/objects/object_list.hpp"

namespace tilewave {
namespace {

using namespace detail;

/// Two blocks may each see a centroid just in the other. So both give it, and one is dropped.
constexpr Index doubt = 8;

struct BlockKernel {
  void operator()(const ConstView& pixels, const Box& block, const Emit& emit) const {
    const Raster labels = segmenter(pixels);
    if (labels.size() != pixels.box.size() || labels.format().channels != 1 ||
        labels.format().is_binary()) {
      throw UsageError(fmt::format("{}: its function gave {} pixels of {}, not labels of {}", name,
                                   to_string(labels.size()), to_string(labels.format()),
                                   to_string(pixels.box.size())));
    }
    const ObjectList found = objects_in_labels(labels.view().placed_at(pixels.box.begin), image);
    for (const Object object : ObjectsView(found.entries, found.runs).all()) {
      const Box box = box_of(object);
      if (options.leaves_out_larger && std::max(box.width(), box.height()) > options.halo) continue;
      const bool is_cut = !pixels.box.contains(intersection(box.grown({1, 1}), Box::of(image)));
      if (is_cut && !intersection(box, block).empty()) {
        throw Error(
            fmt::format("{}: the object at x {}, y {} is larger than the halo of {} pixels; raise "
                        "that, or leave larger ones out",
                        name, box.begin.x, box.begin.y, options.halo));
      }
      const Spacing centre = centroid_of(object, image);
      if (!is_cut &&
          block.grown({doubt, doubt}).holds({std::llround(centre[0]), std::llround(centre[1])}))
        emit(object);
    }
  }

  std::string name;
  Segmenter segmenter;
  SegmenterOptions options;
  Size image;
};

void settle_overlaps(const PlacedObject& object, std::span<const PlacedObject> near,
                     std::vector<Run>& runs, Scratch& /*scratch*/) {
  const auto merit = [](const PlacedObject& one) { return std::pair(area_of(one.runs), -one.key); };
  std::vector<Run> lost;
  for (const PlacedObject& other : near) {
    if (merit(other) > merit(object))
      visit_overlap(object.runs, other.runs, [&](const Run& run) { lost.push_back(run); });
  }
  std::sort(lost.begin(), lost.end());
  auto gap = lost.begin();
  for (Run rest : object.runs) {
    for (; gap != lost.end() && gap->y == rest.y && gap->begin < rest.end; ++gap) {
      if (gap->begin > rest.begin) runs.push_back({rest.y, rest.begin, gap->begin});
      rest.begin = std::max(rest.begin, gap->end);
    }
    if (rest.length() > 0) runs.push_back(rest);
  }
  if (2 * area_of(runs) < area_of(object.runs)) runs.clear();
}

const Operation settle_operation({
    .name = "settle overlaps",
    .inputs = {objects_input(), objects_input()},
    .cost = 0.2,
    .build = [](const Call& call) { return call.emit(ReshapeObjects{.cpu = settle_overlaps}); },
    .cpu_only = no_pixels,
    .is_unlisted = true,
});

}  // namespace

Objects segment_with(const std::string& name, const Image& image, const Segmenter& segmenter,
                     const SegmenterOptions& options) {
  const BlockObjects pattern{options.block, options.halo,
                             BlockKernel{name, segmenter, options, image.size()}};
  const Operation own(
      step_of(name, 1, 100, [pattern](const Call& call) { return call.emit(pattern); }));
  const Node all = own({Node(image)});
  return Objects(settle_operation({all, all}));
}

}  // namespace tilewave
