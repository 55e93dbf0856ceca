// Flooding level by level gives a pixel the lowest label among its sources. Those are its highest
// neighbours if any is higher than itself, and else the neighbours on its plateau that are nearer
// to a way up. So no levels need sorting: a block relaxes each of these rules over its object until
// nothing changes, and the order of its threads does not matter.

#include <utility>

#include "tilewave/codelets/objects/object_batch.cuh"

namespace tilewave::detail::cuda {
namespace {

constexpr int threads = 128;
/// One block would take longer over a larger patch than a core does.
constexpr Index largest_patch = Index{1} << 17;
constexpr Index pixels_per_launch = Index{1} << 21;
/// A rule moves a pixel or so in each sweep, so a long, winding object is left to the core too.
constexpr int most_sweeps = 400;
constexpr int endless = INT32_MAX;

/// Where an object's patch lies in the launch's arrays.
struct Placed {
  Patch patch;
  Index offset;
};

class Flood {
 public:
  __device__ Flood(const Patch& patch, Level* distance, Level* relief, int* labels)
      : size_(static_cast<int>(patch.size())),
        stride_(static_cast<int>(patch.stride())),
        distance_(distance),
        steps_(distance),
        relief_(relief),
        labels_(labels) {}

  __device__ void measure_distances(Size image, Object object, Point corner, Level depth) {
    for (int at = static_cast<int>(threadIdx.x); at < size_; at += threads) {
      const Index squared =
          squared_distance(image, object, corner.x + at % stride_, corner.y + at / stride_);
      distance_[at] = level_of(squared);
      relief_[at] = squared > 0 ? distance_[at] - depth : level_outside;
    }
    __syncthreads();
  }

  __device__ void level_peaks() {
    relax(relief_, [&](int at) {
      return std::min(distance_[at], std::max(relief_[at], highest_around(at)));
    });
  }

  /// Pixels of peaks have no way up.
  __device__ void count_steps_to_a_way_up() {
    for_each_pixel([&](int at) { steps_[at] = highest_around(at) > relief_[at] ? 0 : endless; });
    __syncthreads();
    relax(steps_, [&](int at) {
      int fewest = steps_[at];
      for_each_neighbour(at, [&](int other) {
        if (relief_[other] == relief_[at] && steps_[other] < fewest) fewest = steps_[other] + 1;
      });
      return fewest;
    });
  }

  /// A peak's label is the place of its first pixel.
  __device__ void spread_labels() {
    for_each_pixel([&](int at) { labels_[at] = steps_[at] == endless ? at : endless; });
    __syncthreads();
    relax(labels_, [&](int at) {
      const int steps = steps_[at];
      const Level source = steps == 0 ? highest_around(at) : relief_[at];
      int lowest = labels_[at];
      for_each_neighbour(at, [&](int other) {
        if (relief_[other] != source) return;
        if (steps == 0 || steps == endless || steps_[other] < steps)
          lowest = std::min(lowest, labels_[other]);
      });
      return lowest;
    });
  }

  /// The patch's corner lies outside the object, so its label is free to say this.
  __device__ void note_success() const {
    if (threadIdx.x == 0) labels_[0] = sweeps_ < most_sweeps ? 1 : 0;
  }

 private:
  template <class Visit>
  __device__ void for_each_pixel(Visit visit) const {
    for (int at = static_cast<int>(threadIdx.x); at < size_; at += threads) {
      if (relief_[at] != level_outside) visit(at);
    }
  }

  template <class Visit>
  __device__ void for_each_neighbour(int at, Visit visit) const {
#pragma unroll
    for (int around = 0; around < 9; ++around) {
      if (around != 4) visit(at + (around / 3 - 1) * stride_ + around % 3 - 1);
    }
  }

  __device__ Level highest_around(int at) const {
    Level highest = level_outside;
    for_each_neighbour(at, [&](int other) { highest = std::max(highest, relief_[other]); });
    return highest;
  }

  template <class Rule>
  __device__ void relax(int* values, Rule rule) {
    for (bool changed = true; changed && ++sweeps_ < most_sweeps;
         changed = __syncthreads_or(changed) != 0) {
      changed = false;
      for_each_pixel([&](int at) {
        const int value = rule(at);
        if (value == values[at]) return;
        values[at] = value;
        changed = true;
      });
    }
  }

  int size_;
  int stride_;
  int sweeps_ = 0;
  Level* distance_;
  int* steps_;  ///< In the memory of the distances, once those have served.
  Level* relief_;
  int* labels_;
};

__global__ void __launch_bounds__(threads, 4)
    flood_objects(ObjectBatch batch, const Placed* places, Size image, Level depth, Level* distance,
                  Level* relief, int* labels) {
  const Placed& place = places[blockIdx.x];
  Flood flood(place.patch, distance + place.offset, relief + place.offset, labels + place.offset);
  flood.measure_distances(image, batch[blockIdx.x], place.patch.box().begin, depth);
  flood.level_peaks();
  flood.count_steps_to_a_way_up();
  flood.spread_labels();
  flood.note_success();
}

void split_on_host(Size image, double depth, Object object, const Emit& emit, Scratch& scratch) {
  const Scratch::Scope scope(scratch);
  cpu::split_by_distance(image, depth, object, emit, scratch);
}

/// The objects of one launch.
struct Group {
  std::vector<Object> objects;
  std::vector<Placed> places;
  Index pixels = 0;
};

void split_group(Size image, double depth, const Group& group, const Emit& emit, Gpu& gpu,
                 Scratch& scratch) {
  if (group.objects.empty()) return;
  const Gpu::Scope on_gpu(gpu);
  const Scratch::Scope on_host(scratch);
  int* flooded = gpu.array<int>(group.pixels).data();
  launch(gpu, flood_objects, group.objects.size(), threads, ObjectBatch(group.objects, gpu),
         gpu.upload<Placed>(group.places).data(), image, saturate<Level>(depth * levels_per_pixel),
         gpu.array<Level>(group.pixels).data(), gpu.array<Level>(group.pixels).data(), flooded);
  const std::span<int> labels = scratch.array<int>(group.pixels);
  gpu.download(flooded, labels);
  for (std::size_t index = 0; index < group.objects.size(); ++index) {
    const Placed& place = group.places[index];
    if (labels[place.offset] != 0) {
      emit_parts(group.objects[index], place.patch, labels.subspan(place.offset), emit);
    } else {
      split_on_host(image, depth, group.objects[index], emit, scratch);
    }
  }
}

}  // namespace

void split_by_distance(Size image, double depth, std::span<const Object> objects, const Emit& emit,
                       Gpu& gpu, Scratch& scratch) {
  Group group;
  for (const Object object : objects) {
    const Patch patch(object);
    if (patch.size() > largest_patch) {
      split_on_host(image, depth, object, emit, scratch);
      continue;
    }
    group.objects.push_back(object);
    group.places.push_back({patch, group.pixels});
    group.pixels += patch.size();
    if (group.pixels >= pixels_per_launch)
      split_group(image, depth, std::exchange(group, {}), emit, gpu, scratch);
  }
  split_group(image, depth, group, emit, gpu, scratch);
}

}  // namespace tilewave::detail::cuda
