#include "tilewave/codelets/functors/loop_hints.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/relations/length.hpp"
#include "tilewave/codelets/relations/relations.hpp"

namespace tilewave {
namespace {

using namespace detail;

constexpr double most_pixels = 1000;

/// Distances count in steps of the finest axis, so that those between square pixels are exact.
class Expander {
 public:
  Expander(const GivenLength& distance, Size image) : image_(image) {
    const double finest = std::min({distance.spacing[0], distance.spacing[1],
                                    image.depth > 1 ? distance.spacing[2] : INFINITY});
    for (std::size_t axis = 0; axis < 3; ++axis)
      steps_.at(axis) = distance.spacing.at(axis) / finest;
    // So that rounding does not decide on pixels at just that distance.
    const double radius = distance.value / finest * (1 + 1e-7);
    limit_ = static_cast<float>(radius * radius);
    const auto along = [&](int axis) {
      return static_cast<Index>(std::min(radius / steps_.at(axis), 2 * most_pixels));
    };
    reach = {along(0), along(1), image.depth > 1 ? along(2) : 0};
  }

  void operator()(const PlacedObject& object, std::span<const PlacedObject> near,
                  std::vector<Run>& runs, Scratch& scratch) const {
    const Box box = intersection(object.box.grown(reach), Box::of(image_));
    const Index count = box.size().pixels();
    // A pixel is lost to an earlier object that is as near, and to a later one that is nearer.
    const auto fields = scratch.filled<float>(3 * count, INFINITY);
    const float* own = fields.data();
    const float* earlier = own + count;
    const float* later = earlier + count;
    const auto along = scratch.array<float>(box.width());
    vectorised([&] {
      for (const PlacedObject& other : near) {
        const Index field = other.key == object.key ? 0 : 1 + Index{other.key > object.key};
        offer(other, box, fields.data() + field * count, along.data());
      }
    });
    for (Index row = 0; row < box.height() * box.depth(); ++row) {
      const auto is_won = [&, first = row * box.width()](Index x) {
        const float squared = own[first + x];
        return squared <= limit_ && squared < earlier[first + x] && squared <= later[first + x];
      };
      for (Index begin = 0, end = 0; begin < box.width(); begin = end + 1) {
        for (end = begin; end < box.width() && is_won(end);) ++end;
        if (end > begin)
          runs.push_back(run_at(box.begin + Point{begin, row % box.height(), row / box.height()},
                                end - begin, image_));
      }
    }
  }

  Point reach;

 private:
  /// Lowers the field to the squared distances from the object, wherever those are within reach.
  void offer(const PlacedObject& object, const Box& box, float* field, float* along) const {
    for (const Run& run : object.runs) {
      const Point first = voxel_of(run.first(), image_);
      const Box near = intersection(Box::at(first, {run.length(), 1}).grown(reach), box);
      if (near.empty()) continue;
      const Index width = near.width();
      for (Index x = 0; x < width; ++x)
        along[x] = squared(
            std::max<Index>({0, run.begin - near.begin.x - x, near.begin.x + x - run.end + 1}), 0);
      for (Index z = near.begin.z; z < near.end.z; ++z) {
        for (Index y = near.begin.y; y < near.end.y; ++y) {
          const float across = squared(y - first.y, 1) + squared(z - first.z, 2);
          float* row = field + ((z - box.begin.z) * box.height() + y - box.begin.y) * box.width() +
                       near.begin.x - box.begin.x;
          TILEWAVE_INDEPENDENT_STEPS
          for (Index x = 0; x < width; ++x) row[x] = std::min(row[x], along[x] + across);
        }
      }
    }
  }

  float squared(Index pixels, std::size_t axis) const {
    const double length = static_cast<double>(pixels) * steps_[axis];
    return static_cast<float>(length * length);
  }

  Size image_;
  Spacing steps_{};
  float limit_ = 0;
};

const std::vector<Parameter> distance_parameters =
    GivenLength::parameters("distance", "by which they grow");

const Operation reshape_operation({
    .name = "expand",
    .inputs = {objects_input(), objects_input()},
    .parameters = distance_parameters,
    .cost =
        [](const Call& call) {
          return 2 +
                 static_cast<double>(
                     Expander(GivenLength(call, "distance"), call.input(0).info().size).reach.x);
        },
    .build =
        [](const Call& call) {
          const Expander expander(GivenLength(call, "distance"), call.input(0).info().size);
          const Point reach = expander.reach;
          if (static_cast<double>(std::max({reach.x, reach.y, reach.z})) > most_pixels)
            call.refuse("the distance is above 1000 pixels");
          return call.emit(ReshapeObjects{reach, reach + reach, expander});
        },
    .cpu_only = no_pixels,
    .is_unlisted = true,
});

const Operation expand_operation({
    .name = "expand",
    .summary = "Grows objects by a distance, without overlap",
    .inputs = {objects_input()},
    .parameters = distance_parameters,
    .build =
        [](const Call& call) {
          return reshape_operation({call.input(0), call.input(0)}, call.arguments());
        },
    .cpu_only = no_pixels,
});

}  // namespace

Objects expand(const Objects& objects, const ExpandOptions& options) {
  return Objects(expand_operation(
      {objects}, {{"distance-um", options.distance_um}, {"distance-px", options.distance_px}}));
}

}  // namespace tilewave
