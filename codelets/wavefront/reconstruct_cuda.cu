// A block takes a square of the tile from the active list, and brings it to stability in shared
// memory by sweeping along its columns, rows and diagonals. It then activates the neighbouring
// squares whose edge would rise. Values only rise, so a stale one costs time but does no harm.

#include "tilewave/codelets/wavefront/active_list.cuh"
#include "tilewave/codelets/wavefront/kernels.hpp"

namespace tilewave::detail::cuda {
namespace {

constexpr int side = 64;
/// The pixels of a line that one thread sweeps.
constexpr int stretch = side * side / block_threads;

struct Tile {
  constexpr Size squares() const {
    return {divide_up(state.width(), side), divide_up(state.height(), side)};
  }
  constexpr int square_at(Point pixel) const {
    return static_cast<int>(pixel.y / side * squares().width + pixel.x / side);
  }

  View state;
  ConstView mask;
  bool corners;
  ActiveList active;
};

/// What a pixel rises to beside `offered`. Nothing passes a NaN, and a NaN passes nothing on.
template <class T>
__device__ T raised(T value, T mask, T offered) {
  const T allowed = mask < offered ? mask : offered;
  return allowed > value ? allowed : value;
}

template <class T>
constexpr T lowest() {
  using Limits = std::numeric_limits<T>;
  return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
}

/// A square with the ring of pixels around it, which is only read.
template <class T>
struct Patch {
  /// An odd number of words, so that a column spreads over all banks.
  static constexpr int pitch = sizeof(T) == 1 ? side + 4 : side + 1 + sizeof(T) / 2;
  static constexpr int place(int x, int y) { return (y + 1) * pitch + x + 1; }

  T state[(side + 2) * pitch];
  T mask[(side + 2) * pitch];
};

/// Parallel lines that cover a square. A slanted one that leaves at a side comes back at the other.
struct Lines {
  int count;
  int length;
  int across;  ///< In the patch, from a line to the next.
  int along;
  int slant;
};

/// Each thread sweeps its stretch of a line forth and back. Returns whether any pixel rose.
template <class T>
__device__ bool sweep(Patch<T>& patch, Lines lines) {
  const int line = static_cast<int>(threadIdx.x) % side;
  const int begin = static_cast<int>(threadIdx.x) / side * stretch;
  const int steps = line < lines.count ? std::min(lines.length - begin, +stretch) : 0;
  const int step = lines.along + lines.slant * lines.across;
  const auto place = [&](int offset, int distance) {
    return Patch<T>::place(0, 0) + offset * lines.across + distance * lines.along;
  };
  const int last_offset = (line + lines.slant * (steps - 1) + stretch * lines.count) % lines.count;

  // The pixels beyond its ends are other threads', and are read before those begin.
  const T before = steps > 0 ? patch.state[place(line, begin) - step] : T{};
  const T after = steps > 0 ? patch.state[place(last_offset, begin + steps - 1) + step] : T{};
  __syncthreads();  // No result depends on it, but it keeps the sweep free of races.

  bool rose = false;
  const auto run = [&](int offset, int distance, int direction, T carry) {
    for (int done = 0; done < steps; ++done, distance += direction) {
      if (offset < 0 || offset == lines.count) {
        offset = offset < 0 ? lines.count - 1 : 0;
        carry = patch.state[place(offset, distance) - direction * step];
      }
      const int at = place(offset, distance);
      const T value = patch.state[at];
      carry = raised(value, patch.mask[at], carry);
      if (carry > value) {
        patch.state[at] = carry;
        rose = true;
      }
      offset += direction * lines.slant;
    }
  };
  run(line, begin, 1, before);
  run(last_offset, begin + steps - 1, -1, after);
  return __syncthreads_or(rose) != 0;
}

/// Returns whether any pixel rose.
template <class T>
__device__ bool stabilise(Patch<T>& patch, int width, int height, bool corners) {
  constexpr int pitch = Patch<T>::pitch;
  const int directions = corners ? 4 : 2;
  bool any_rose = false;
  for (int direction = 0, calm = 0; calm < directions; direction = (direction + 1) % directions) {
    const Lines lines =
        direction == 1 ? Lines{height, width, pitch, 1, 0}
                       : Lines{width, height, 1, pitch, direction == 0 ? 0 : 5 - 2 * direction};
    const bool rose = sweep(patch, lines);
    any_rose |= rose;
    calm = rose ? 0 : calm + 1;
  }
  return any_rose;
}

/// The state is read past this multiprocessor's cache, which misses what the others write.
template <class T>
__device__ void load(Patch<T>& patch, const Tile& tile, const Box& square) {
  const int count = (side + 2) * static_cast<int>(square.height() + 2);
#pragma unroll 4
  for (int index = static_cast<int>(threadIdx.x); index < count; index += block_threads) {
    const int x = index % (side + 2) - 1;
    const int y = index / (side + 2) - 1;
    const Point at = square.begin + Point{x, y};
    const bool is_inside = Box::of(tile.state.box.size()).holds(at);
    patch.state[Patch<T>::place(x, y)] =
        is_inside ? __ldcg(tile.state.row<T>(at.y) + at.x) : lowest<T>();
    patch.mask[Patch<T>::place(x, y)] = is_inside ? tile.mask.row<T>(at.y)[at.x] : lowest<T>();
  }
}

template <class T>
__device__ void store(const Patch<T>& patch, const Tile& tile, const Box& square) {
  const int x = static_cast<int>(threadIdx.x) % side;
  if (x >= square.width()) return;
  for (int y = static_cast<int>(threadIdx.x) / side; y < square.height();
       y += block_threads / side) {
    tile.state.row<T>(square.begin.y + y)[square.begin.x + x] = patch.state[Patch<T>::place(x, y)];
  }
}

/// The pixels just inside a box, counted from its corner. In a thin box, some come twice.
constexpr Index rim_length(Size box) { return 2 * (box.width + box.height); }
constexpr Point rim_pixel(Size box, Index index) {
  if (index < 2 * box.width) return {index / 2, index % 2 * (box.height - 1)};
  return {index % 2 * (box.width - 1), index / 2 - box.width};
}

/// Calls `visit(offset)` for each neighbour of a pixel.
template <class Visit>
__device__ void for_each_neighbour(bool corners, Visit visit) {
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if ((dx != 0 && dy != 0) ? corners : dx != dy) visit(Point{dx, dy});
    }
  }
}

template <class T>
__device__ void activate_neighbours(const Patch<T>& patch, const Tile& tile, const Box& square) {
  const Box inside = Box::of(square.size());
  const Size ring = inside.grown({1, 1}).size();
  for (Index index = threadIdx.x; index < rim_length(ring); index += block_threads) {
    const Point pixel = rim_pixel(ring, index) - Point{1, 1};
    const int at = Patch<T>::place(pixel.x, pixel.y);
    T value = patch.state[at];
    for_each_neighbour(tile.corners, [&](Point offset) {
      const Point from = pixel + offset;
      if (!inside.holds(from)) return;
      value = raised(value, patch.mask[at], patch.state[Patch<T>::place(from.x, from.y)]);
    });
    if (value > patch.state[at]) tile.active.activate(tile.square_at(square.begin + pixel));
  }
}

template <class T>
__global__ void __launch_bounds__(block_threads) spread(const __grid_constant__ Tile tile) {
  __shared__ Patch<T> patch;
  __shared__ int taken;
  for (int number = ActiveList::none;;) {
    if (threadIdx.x == 0) {
      if (number != ActiveList::none) tile.active.release(number);
      taken = tile.active.take();
    }
    __syncthreads();
    number = taken;
    if (number == ActiveList::none) return;
    const Point corner{number % tile.squares().width * side, number / tile.squares().width * side};
    const Box square = intersection(Box::at(corner, {side, side}), Box::of(tile.state.box.size()));
    load(patch, tile, square);
    __syncthreads();
    if (!stabilise(patch, square.width(), square.height(), tile.corners)) continue;
    store(patch, tile, square);
    __threadfence();
    __syncthreads();
    activate_neighbours(patch, tile, square);
    __syncthreads();
  }
}

template <class T>
void run_to_stability(const Tile& tile, Gpu& gpu) {
  const Index blocks = std::min<Index>(tile.squares().pixels(), 4 * gpu.multiprocessors());
  launch(gpu, spread<T>, blocks, block_threads, tile);
}

template <class T>
void start_from(const ConstView& marker, const Tile& tile, Gpu& gpu) {
  for_each_item(gpu, tile.state.box.size(), [=] __device__(Point at) {
    const T mask = tile.mask.row<T>(at.y)[at.x];
    const T start = marker.row<T>(at.y)[at.x];
    const T known = start > lowest<T>() ? start : lowest<T>();  // NaN is not above anything.
    tile.state.row<T>(at.y)[at.x] = known < mask ? known : mask;
    if (at.x % side == 0 && at.y % side == 0) tile.active.activate(tile.square_at(at));
  });
}

/// Each of a tile's eight neighbours can bring a few strips, but seldom all do.
struct Neighbours {
  static constexpr int most = 12;
  ConstView views[most];
  int count;
};

template <class T>
__global__ void __launch_bounds__(block_threads)
    take_in(const __grid_constant__ Neighbours neighbours, const __grid_constant__ Tile tile) {
  const Size size = tile.state.box.size();
  const Index index = blockIdx.x * block_threads + threadIdx.x;
  if (index >= rim_length(size)) return;
  const Point at = rim_pixel(size, index);
  const T before = tile.state.row<T>(at.y)[at.x];
  T value = before;
  for_each_neighbour(tile.corners, [&](Point offset) {
    const Point from = tile.state.box.begin + at + offset;
    for (int place = 0; place < neighbours.count; ++place) {
      const ConstView& view = neighbours.views[place];
      if (!view.box.holds(from)) continue;
      value = raised(value, tile.mask.row<T>(at.y)[at.x],
                     view.row<T>(from.y - view.box.begin.y)[from.x - view.box.begin.x]);
    }
  });
  if (!(value > before)) return;
  tile.state.row<T>(at.y)[at.x] = value;
  // A square passes on only what its own visit has raised, so those beside the pixel must look.
  for (int around = 0; around < 9; ++around) {
    const Point near = at + Point{around % 3 - 1, around / 3 - 1};
    if (Box::of(size).holds(near)) tile.active.activate(tile.square_at(near));
  }
}

Tile tile_of(Connectivity connectivity, const View& state, const ConstView& mask, Gpu& gpu) {
  const auto squares =
      static_cast<int>(divide_up(state.width(), side) * divide_up(state.height(), side));
  return {state, mask, connectivity == Connectivity::eight, ActiveList(squares, gpu)};
}

}  // namespace

void reconstruct(Connectivity connectivity, const CudaCall& call) {
  const Tile tile = tile_of(connectivity, call.output, call.inputs[1], call.gpu);
  visit_sample_type(call.output.format.type, [&]<class T>(T) {
    start_from<T>(call.inputs[0], tile, call.gpu);
    run_to_stability<T>(tile, call.gpu);
  });
}

void resume_reconstruction(Connectivity connectivity, std::span<const ConstView> neighbours,
                           const View& state, const ConstView& mask, Gpu& gpu) {
  const Tile tile = tile_of(connectivity, state, mask, gpu);
  visit_sample_type(state.format.type, [&]<class T>(T) {
    for (Index first = 0; first < std::ssize(neighbours); first += Neighbours::most) {
      Neighbours some{.count = static_cast<int>(
                          std::min<Index>(std::ssize(neighbours) - first, Neighbours::most))};
      std::copy_n(neighbours.begin() + first, some.count, some.views);
      launch(gpu, take_in<T>, divide_up(rim_length(state.box.size()), block_threads), block_threads,
             some, tile);
    }
    run_to_stability<T>(tile, gpu);
  });
}

}  // namespace tilewave::detail::cuda
