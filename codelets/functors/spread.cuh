#pragma once

#include "tilewave/codelets/functors/spread.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

/// A thread sweeps one line forth and back. The lines of a launch do not touch, so a state of any
/// size needs no atomics.
template <class Tile>
struct SweepLines {
  __device__ void operator()(Point item) const {
    const Point start = first + Point{2 * item.x, 2 * item.y, 2 * item.z};
    const ConstView own{front.state.data, front.state.box, front.state.format,
                        front.state.row_stride, front.state.plane_stride};
    bool has_changed = false;
    for (Index step = 1 - length; step < length; ++step) {
      const Index along = length - 1 - (step < 0 ? -step : step);
      const Point at = start + Point{along * axis.x, along * axis.y, along * axis.z};
      has_changed |= front.pull(at, offsets, offsets + count, own);
    }
    if (has_changed) atomicOr(changed, 1U);
  }

  Tile front;
  const Point* offsets;
  int count;
  Point first;
  Point axis;
  Index length;
  unsigned* changed;
};

template <class Tile>
struct PullFromOtherTile {
  __device__ void operator()(Point item) const {
    front.pull(first + item, offsets, offsets + count, other);
  }

  Tile front;
  const Point* offsets;
  int count;
  Point first;
  ConstView other;
};

template <class Tile>
void settle(const Tile& front, Connectivity connectivity, Gpu& gpu) {
  const Size size = front.state.box.size();
  const Point extent{size.width, size.height, size.depth};
  const Neighbours neighbours(connectivity, size.depth > 1);
  const Point* offsets = gpu.upload<Point>(neighbours.offsets).data();
  const auto flag = gpu.array<unsigned>(1);
  for (unsigned changed = 1; changed != 0; gpu.download(flag.data(), std::span(&changed, 1))) {
    gpu.cleared(flag);
    for (const auto along : {&Point::x, &Point::y, &Point::z}) {
      for (int colour = 0; colour < 8 && extent.*along > 1; ++colour) {
        const Point first{colour & 1, colour >> 1 & 1, colour >> 2};
        if (first.*along != 0) continue;
        Point lines{(extent.x - first.x + 1) / 2, (extent.y - first.y + 1) / 2,
                    (extent.z - first.z + 1) / 2};
        Point axis;
        lines.*along = axis.*along = 1;
        for_each_item(gpu, {lines.x, lines.y, lines.z},
                      SweepLines<Tile>{front, offsets, neighbours.count, first, axis, extent.*along,
                                       flag.data()});
      }
    }
  }
}

template <class Rule, class State, class Guide>
void add_spreading(const Rule& rule, Connectivity connectivity, Wavefront& pattern) {
  using Tile = Front<Rule, State, Guide>;
  pattern.cuda_solve = [=](const CudaCall& call) {
    const PixelCopy start{call.inputs[0], call.output, call.output.box};
    call.gpu.copy_pixels({&start, 1});
    settle(Tile{rule, call.output, call.inputs[1]}, connectivity, call.gpu);
  };
  pattern.cuda_resume = [=](std::span<const ConstView> others, const View& state,
                            const ConstView& guide, Gpu& gpu) {
    const Tile front{rule, state, guide};
    const Neighbours neighbours(connectivity, true);
    const Point* offsets = gpu.upload<Point>(neighbours.offsets).data();
    for (const ConstView& other : others) {
      const Box touched = intersection(other.box.grown({1, 1, 1}), state.box);
      if (touched.empty()) continue;
      for_each_item(gpu, touched.size(),
                    PullFromOtherTile<Tile>{front, offsets, neighbours.count,
                                            touched.begin - state.box.begin, other});
    }
    settle(front, connectivity, gpu);
  };
}

}  // namespace tilewave::detail::cuda
