#pragma once

#include "tilewave/core/pixels/border.hpp"
#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// Each pixel follows from those within `halo`, and not from its position. The kernel may read that
/// far beyond its inputs' boxes; in a binary image, up to the next whole word.
///
/// For |right - left|, with `differ` reading `input[x + 1]` and `input[x - 1]`:
///
///     call.emit(Stencil{.format = grey_format, .halo = {1, 0}, .cpu = differ})
///
/// Each tile packs its edges into a small handle, its frame. So the task of tile B gets B, and one
/// column from the frames of A and C, and never pulls a whole neighbour over MPI or from disk:
///
///     a a a a | b b b b | c c c c
///           a   b b b b   c
struct Stencil {
  PixelFormat format;
  Point halo;
  Border border;
  PixelKernel cpu;
  CudaKernel cuda;
  /// Each rank puts it in one StarPU handle, so a GPU fetches it once. It implies `whole_tiles`.
  std::optional<Resource> resource;
  /// If so, it is neither fused, nor cut into strips, nor evaluated once for constant tiles. Its
  /// result may then depend on the position, as that of a strided network does: the views' boxes
  /// tell where they lie.
  bool whole_tiles = false;
  /// As `RunOptions::check_halos`, for this one alone.
#ifdef NDEBUG
  bool check_halo = false;
#else
  bool check_halo = true;
#endif

  Traits traits() const {
    return {.inputs = {.first = {Takes::image}, .further = Takes::image | Takes::statistic},
            .format = format,
            .takes_volumes = true,
            .has_cuda = cuda != nullptr,
            .fusion = resource || whole_tiles ? Fusion::alone : Fusion::chained,
            .halo = halo,
            .resource = resource,
            .fault = min_per_axis(halo, {}) != Point{} ? "its halo must not be negative" : nullptr};
  }
};

}  // namespace tilewave
