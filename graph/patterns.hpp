#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "tilewave/core/border.hpp"
#include "tilewave/core/image_info.hpp"
#include "tilewave/core/object.hpp"
#include "tilewave/core/resource.hpp"
#include "tilewave/graph/component.hpp"
#include "tilewave/graph/kernel.hpp"
#include "tilewave/graph/line_sweep.hpp"
#include "tilewave/graph/merge_tree.hpp"

/// The ways in which an operation can depend on other pixels. The operation picks one and supplies
/// its kernels; all that happens between tiles and ranks is the pattern's business. Kernels run on
/// several workers at once, and may throw. The `cuda` ones are optional, and give the same results.
namespace tilewave {

using PixelKernel = std::function<void(const KernelCall&)>;
using CudaKernel = std::function<void(const CudaCall&)>;

/// Each pixel follows from the same pixel of the inputs, and not from its position.
struct Pointwise {
  PixelFormat format;
  PixelKernel cpu;
  CudaKernel cuda;
};

/// Each pixel follows from those within `halo`, and not from its position. The kernel may read
/// that far beyond its inputs' boxes; in a binary image, up to the next whole word.
struct Stencil {
  PixelFormat format;
  Point halo;
  Border border;
  PixelKernel cpu;
  CudaKernel cuda;
  /// Each rank puts it in one StarPU handle, so a GPU fetches it once. Such a stencil is neither
  /// fused nor cut into strips. Its result may also depend on the position, as that of a strided
  /// network does; the views' boxes tell where they lie.
  std::optional<Resource> resource;
};

/// Each part of the output follows from some part of the one input, which the kernel receives.
struct Warp {
  ImageInfo output;
  /// The part of the input, within its bounds, that a box of the output needs.
  std::function<Box(const Box&)> footprint;
  PixelKernel cpu;
  CudaKernel cuda;
  /// If given, each box spans the whole output along this axis.
  std::optional<Axis> whole_lines;
};

/// The first input, with `fill` wherever the second is not set. That is a binary image of the same
/// field of view, small enough for every rank to hold. Tiles without a set cell are never computed.
struct Gate {
  double fill = 0;
};

/// Numbers from an image or from objects. Each tile adds to its own copy of `start`, and these are
/// combined in a fixed order. Sums of integers below 2^53 are exact, whatever the tiles. Further
/// inputs are statistics.
struct Reduce {
  std::vector<double> start;
  /// The one that suits the input.
  std::function<void(const ConstView&, Statistics, std::span<double> partial)> add_pixels;
  std::function<void(Object, std::span<double> partial)> add_object;
  std::function<double(double, double)> combine = std::plus<>();
  /// Optional: turns the combined numbers into the result.
  std::function<std::vector<double>(const std::vector<double>&, Statistics)> conclude;
  /// Writes what `add_pixels` would make of `start`. The pixels and the numbers lie on the GPU.
  std::function<void(const ConstView&, Statistics, std::span<double> partial, Gpu&)> cuda;
};

/// Numbers from all of a small image at once, which the first rank puts together.
struct Gather {
  std::function<std::vector<double>(const ConstView&)> cpu;
};

/// A state that spreads between neighbours until it is stable; the order must not matter. The
/// inputs are the state's start, and a guide.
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
};

/// Keeps or inverts each connected component of a binary image, without gathering its pixels.
struct ComponentFilter {
  Connectivity connectivity = Connectivity::eight;
  bool of_set_pixels = true;                   ///< Else the components are those of the background.
  std::function<bool(const Component&)> keep;  ///< On a GPU too, if it is a `ComponentTest`.
};

/// The connected components of a binary image, as objects. Each is gathered on one rank.
struct FindObjects {
  Connectivity connectivity = Connectivity::eight;
  /// Wider or higher ones are left out, and counted as `dropped_objects`. 0 keeps all.
  Index largest_side = 0;
};

/// Objects that follow from the pixels near them, and so need no pass of their own. The kernel sees
/// its inputs within `halo` of a tile, as far as the image goes, and emits the objects whose first
/// pixels lie in the tile. The last input is a mask: where none of it is set, there are no objects.
struct LocalObjects {
  Point halo;
  Index largest_side = 0;  ///< No object is wider or higher.
  std::function<void(std::span<const ConstView>, const Box& tile,
                     const std::function<void(Object)>& emit, Scratch&)>
      cpu;
  std::function<void(std::span<const ConstView>, const Box& tile,
                     const std::function<void(Object)>& emit, Gpu&, Scratch&)>
      cuda;
};

/// Keeps some of the objects, on the CPU.
struct ObjectFilter {
  std::function<bool(Object)> keep;
};

/// Replaces each object by any number of its parts, which the kernel passes to `emit`.
struct ObjectTransform {
  std::function<void(Object, const std::function<void(Object)>& emit, Scratch&)> cpu;
  /// Takes all of a tile's objects at once. Here and below, objects lie in main memory.
  std::function<void(std::span<const Object>, const std::function<void(Object)>& emit, Gpu&,
                     Scratch&)>
      cuda;
};

/// A row for each object of the first input. The kernel sees the other inputs, which are images,
/// over at least the object's box and the margin around it, as far as they go.
struct Measure {
  std::vector<std::string> columns;
  std::function<void(Object, std::span<const ConstView> images, std::span<double> row, Scratch&)>
      cpu;
  /// The images lie on the GPU, and the rows in main memory.
  std::function<void(std::span<const Object>, std::span<const ConstView> images,
                     std::span<double> rows, Gpu&)>
      cuda;
  Point margin;
};

/// An image that is zero outside the objects. The kernel writes those of the object's pixels that
/// lie in the view.
struct Paint {
  PixelFormat format;
  std::function<void(Object, Index id, const View&, Scratch&)> cpu;
  std::function<void(std::span<const Object>, std::span<const Index> ids, const View&, Gpu&)> cuda;
};

using Pattern =
    std::variant<Pointwise, Stencil, Warp, Gate, Reduce, Gather, Wavefront, ComponentFilter,
                 FindObjects, LocalObjects, ObjectFilter, ObjectTransform, Measure, Paint,
                 LineSweep, MergeTree, PaintRegions, MeasureRegions>;

namespace detail {

/// Whether the pattern has all that a GPU needs of it.
template <class Chosen>
bool has_cuda(const Chosen& pattern) {
  if constexpr (std::is_same_v<Chosen, Wavefront>) {
    return pattern.cuda_solve && pattern.cuda_resume;
  } else if constexpr (std::is_same_v<Chosen, LineSweep>) {
    return pattern.cuda_forward && pattern.cuda_backward &&
           (pattern.cuda_combine || pattern.axes.size() == 1);
  } else if constexpr (std::is_same_v<Chosen, ComponentFilter>) {
    return pattern.keep.template target<ComponentTest>() != nullptr;
  } else if constexpr (requires { pattern.cuda; }) {
    return pattern.cuda != nullptr;
  } else {
    return std::is_same_v<Chosen, Gate> || std::is_same_v<Chosen, FindObjects>;
  }
}

}  // namespace detail

}  // namespace tilewave
