#pragma once

#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

/// A copy of many objects in the GPU's scratch memory.
class ObjectBatch {
 public:
  ObjectBatch(std::span<const Object> objects, Gpu& gpu) : count_(std::ssize(objects)) {
    std::vector<Run> runs;
    std::vector<Index> starts{0};
    for (const Object object : objects) {
      runs.insert(runs.end(), object.begin(), object.end());
      starts.push_back(std::ssize(runs));
    }
    run_count_ = std::ssize(runs);
    runs_ = gpu.upload<Run>(runs).data();
    starts_ = gpu.upload<Index>(starts).data();
  }

  Index run_count() const { return run_count_; }
  __device__ const Run& run(Index index) const { return runs_[index]; }
  __device__ Object operator[](Index index) const {
    return {runs_ + starts_[index], runs_ + starts_[index + 1]};
  }

  __device__ Index object_of_run(Index run) const {
    Index low = 0;
    for (Index high = count_; high - low > 1;) {
      const Index middle = (low + high) / 2;
      (starts_[middle] <= run ? low : high) = middle;
    }
    return low;
  }

 private:
  Index count_;
  Index run_count_;
  const Run* runs_;
  const Index* starts_;
};

/// From a pixel to the nearest one of the image outside the object, and so 0 outside it. It tries
/// the rows above and below until none can be nearer, and needs no memory of its own.
__device__ inline Index squared_distance(Size image, Object object, Index x, Index y) {
  const auto along_row = [&](Index row) {
    const auto index = static_cast<std::size_t>(first_run_from(object, x, row));
    if (index == object.size() || object[index].y != row || object[index].begin > x)
      return Index{0};
    return squared_distance_along(object[index], x, image.width);
  };
  Index best = along_row(y);
  for (Index dy = 1; dy * dy < best && (dy <= y || y + dy < image.height); ++dy) {
    if (dy <= y) best = std::min(best, dy * dy + along_row(y - dy));
    if (y + dy < image.height) best = std::min(best, dy * dy + along_row(y + dy));
  }
  return best;
}

}  // namespace tilewave::detail::cuda
