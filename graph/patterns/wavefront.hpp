#pragma once

#include "tilewave/graph/patterns/kernel.hpp"
#include "tilewave/graph/patterns/traits.hpp"

namespace tilewave {

/// A state that spreads between neighbours until it is stable; the order must not matter. The
/// inputs are the state's start, and a guide.
///
/// In a reconstruction, a state rises to that of its neighbour, but not above its guide. On two
/// tiles of four pixels:
///
///     guide           5 5 3 3 | 4 4 0 9
///     start           5 0 0 0 | 0 0 0 0
///     `solve`         5 5 3 3 | 0 0 0 0    each tile alone
///     `would_change`       no | yes        small tasks, which see only the tiles' edges
///     `resume`        5 5 3 3 | 3 3 0 0    only that tile, from those pixels
///
/// The last two repeat until no edge would change. Each block of tiles that fits in memory settles
/// before the next begins, and what crosses between blocks is then settled block by block too.
struct Wavefront {
  /// Lets constant tiles be skipped. It promises that the guide has the state's format, that a
  /// pixel that equals its guide is final, and that a guide of this value always ends so.
  std::optional<double> closed;
  /// Whether a tile with its ghost zone gives a fair guess. If not, the result is always exact.
  bool allows_ghost = false;
  /// Brings one tile to stability by itself.
  PixelKernel solve;
  /// Whether pixels of a neighbouring tile would change adjacent ones in this part of a tile.
  std::function<bool(const ConstView& neighbour, const ConstView& state, const ConstView& guide)>
      would_change;
  /// Takes in what the neighbours change in a stable tile, and spreads it.
  std::function<void(std::span<const ConstView> neighbours, const View& state,
                     const ConstView& guide, Scratch&)>
      resume;
  CudaKernel cuda_solve;
  std::function<void(std::span<const ConstView> neighbours, const View& state,
                     const ConstView& guide, Gpu&)>
      cuda_resume;

  Traits traits() const {
    return {.inputs = {.first = {Takes::numbers, Takes::image}, .same_format = closed.has_value()},
            .phases = 1,
            .takes_volumes = true,
            .has_cuda = cuda_solve && cuda_resume,
            .work = Work::pixels_and_content,
            .allows_ghost = allows_ghost};
  }
};

}  // namespace tilewave
