#include "tilewave/core/cuda/launch.cuh"
#include "tilewave/core/cuda/move_pixels.hpp"
#include "tilewave/core/cuda/wide_access.cuh"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail::cuda {
namespace {

constexpr int vector_bytes = sizeof(uint4);

/// Rows of bytes or bits, from some place in each row on.
template <class Byte>
struct Rows {
  Byte* data;
  Index row_stride;
  Index plane_stride;
  Index first;
};

/// One box. A thread writes one aligned vector, or one word, of one of its rows.
struct Move {
  Rows<const std::byte> from;  ///< Without data, every byte is `filler`.
  Rows<std::byte> to;
  Index length;
  Index period;  ///< If not 0, the source is one pixel of this many bytes.
  unsigned threads_per_row;
  unsigned rows;
  unsigned planes;
  unsigned end_block;
  std::uint8_t filler;
  bool is_binary;
};

constexpr int most_moves = 16;
struct Moves {
  Move each[most_moves];
};

/// The aligned words that it reads each hold a byte that was asked for.
__device__ uint4 load_unaligned(const std::byte* from) {
  if (misalignment(from, vector_bytes) == 0) return *reinterpret_cast<const uint4*>(from);
  const unsigned excess = misalignment(from, sizeof(unsigned));
  const auto* words = reinterpret_cast<const unsigned*>(from - excess);
  const unsigned shift = 8 * excess;
  return {__funnelshift_r(words[0], words[1], shift), __funnelshift_r(words[1], words[2], shift),
          __funnelshift_r(words[2], words[3], shift),
          __funnelshift_r(words[3], excess == 0 ? 0 : words[4], shift)};
}

__device__ void move_bytes(const Move& move, const std::byte* from, std::byte* to, Index vector) {
  const Index start = vector * vector_bytes - misalignment(to, vector_bytes);
  if (start >= 0 && start + vector_bytes <= move.length && move.period == 0) {
    const unsigned filler = move.filler * 0x01010101U;
    *reinterpret_cast<uint4*>(to + start) =
        from != nullptr ? load_unaligned(from + start) : uint4{filler, filler, filler, filler};
    return;
  }
  const Index end = std::min(start + vector_bytes, move.length);
  for (Index at = std::max<Index>(start, 0); at < end; ++at) {
    to[at] =
        from == nullptr ? std::byte{move.filler} : from[move.period > 0 ? at % move.period : at];
  }
}

__device__ void move_bits(const Move& move, const Word* from, Word* to, Index step) {
  const Index word = move.to.first / word_bits + step;
  const Index begin = std::max(word * word_bits, move.to.first);
  const Index count = std::min((word + 1) * word_bits, move.to.first + move.length) - begin;
  if (count <= 0) return;
  const Word filler = move.filler != 0 ? bits::lowest(count) : 0;
  const Word value = from != nullptr
                         ? bits::extract(from, begin - move.to.first + move.from.first, count)
                         : filler;
  if (count == word_bits) {
    to[word] = value;
    return;
  }
  // Another box may be writing the rest of this word.
  auto* shared_word = reinterpret_cast<AtomicWord*>(to + word);
  atomicAnd(shared_word, ~(bits::lowest(count) << begin % word_bits));
  atomicOr(shared_word, value << begin % word_bits);
}

__global__ void __launch_bounds__(block_threads) move_boxes(const __grid_constant__ Moves moves) {
  int index = 0;
  while (blockIdx.x >= moves.each[index].end_block) ++index;
  const Move& move = moves.each[index];
  const unsigned first_block = index == 0 ? 0 : moves.each[index - 1].end_block;
  const unsigned item = (blockIdx.x - first_block) * block_threads + threadIdx.x;
  const unsigned line = item / move.threads_per_row;
  const unsigned y = line % move.rows;
  const unsigned z = line / move.rows;
  if (z >= move.planes) return;
  const std::byte* from = move.from.data + y * move.from.row_stride + z * move.from.plane_stride;
  std::byte* to = move.to.data + y * move.to.row_stride + z * move.to.plane_stride;
  if (move.is_binary) {
    move_bits(move, reinterpret_cast<const Word*>(from), reinterpret_cast<Word*>(to),
              item % move.threads_per_row);
  } else {
    move_bytes(move, from + move.from.first, to + move.to.first, item % move.threads_per_row);
  }
}

Index unit_of(PixelFormat format) { return format.is_binary() ? 1 : format.pixel_bytes(); }

template <class Byte>
Rows<Byte> rows_of(const BasicView<Byte>& view, const Box& box) {
  const Point corner = box.begin - view.box.begin;
  return {view.template row<std::byte>(corner.y, corner.z), view.row_stride, view.plane_stride,
          corner.x * unit_of(view.format)};
}

class Batch {
 public:
  explicit Batch(Gpu& gpu) : gpu_(gpu) {}

  /// Completes a move of which only the source is set.
  void add(Move move, const View& to, const Box& box) {
    move.to = rows_of(to, box);
    move.is_binary = to.format.is_binary();
    move.length = box.width() * unit_of(to.format);
    // A row that does not begin at a vector or a word may reach into one more.
    move.threads_per_row = divide_up(move.length, move.is_binary ? word_bits : vector_bytes) + 1;
    move.rows = box.height();
    move.planes = box.depth();
    const Index threads = Index{move.threads_per_row} * move.rows * move.planes;
    if (threads > INT32_MAX) throw Error("a tile is too large for the GPU; choose smaller tiles");
    move.end_block = blocks_ += divide_up(threads, block_threads);
    moves_.each[count_++] = move;
    if (count_ == most_moves) flush();
  }

  void flush() {
    if (count_ > 0) launch(gpu_, move_boxes, blocks_, block_threads, moves_);
    count_ = 0;
    blocks_ = 0;
  }

 private:
  Gpu& gpu_;
  Moves moves_{};
  int count_ = 0;
  unsigned blocks_ = 0;
};

}  // namespace

void copy_pixels(std::span<const PixelCopy> copies, Gpu& gpu) {
  Batch batch(gpu);
  for (const auto& [from, to, within] : copies) {
    ensure(from.format == to.format, "a copy changes the pixel format");
    const Box box = intersection(intersection(from.box, to.box), within);
    if (!box.empty()) batch.add({.from = rows_of(from, box)}, to, box);
  }
  batch.flush();
}

void fill_pixels(const View& view, std::span<const Box> boxes, const Pixel& value, Gpu& gpu) {
  if (boxes.empty()) return;
  const Gpu::Scope scope(gpu);
  const std::span<const std::byte> bytes(value.data(), view.format.pixel_bytes());
  Move source{.filler = static_cast<std::uint8_t>(bytes[0])};
  if (std::count(bytes.begin(), bytes.end(), bytes[0]) < std::ssize(bytes)) {
    source = {.from = {gpu.upload(bytes).data()}, .period = std::ssize(bytes)};
  }
  Batch batch(gpu);
  for (const Box& within : boxes) {
    if (const Box box = intersection(view.box, within); !box.empty()) batch.add(source, view, box);
  }
  batch.flush();
}

}  // namespace tilewave::detail::cuda
