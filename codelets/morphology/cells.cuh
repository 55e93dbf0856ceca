#pragma once

#include "tilewave/core/cuda/wide_access.cuh"

/// Rows of any sample type as strings of bits, which threads handle 32 at a time.
namespace tilewave::detail::cuda {

using Cell = unsigned;
constexpr int cell_bits = 32;

/// Planes of rows that begin `first_bit` after, or before, their addresses.
template <class Byte>
struct CellRows {
  /// The cell from a bit of the row on. Bits that are not in the row are arbitrary.
  __device__ Cell load(Index bit, Index y, Index z) const {
    const std::byte* row = data + y * row_stride + z * plane_stride;
    const unsigned excess = misalignment(row, sizeof(Cell));
    const auto* cells = reinterpret_cast<const Cell*>(row - excess);
    const Index begin = first_bit + 8 * excess;
    const Index last = (begin + bits - 1) >> 5;
    const Index index = (begin + bit) >> 5;
    const auto shift = static_cast<unsigned>(begin + bit) % cell_bits;
    if (index > last) return 0;
    return __funnelshift_r(cells[index], shift != 0 && index < last ? cells[index + 1] : 0, shift);
  }

  /// For rows that begin at their addresses. No byte beyond the row is written.
  __device__ void store(Index index, Index y, Index z, Cell cell) const {
    std::byte* to = data + y * row_stride + z * plane_stride + index * sizeof(Cell);
    const Index bytes = divide_up(bits - index * cell_bits, 8);
    if (bytes >= 4 && misalignment(to, sizeof(Cell)) == 0) {
      *reinterpret_cast<Cell*>(to) = cell;
      return;
    }
#pragma unroll
    for (int at = 0; at < 4; ++at) {
      if (at < bytes) to[at] = static_cast<std::byte>(cell >> 8 * at);
    }
  }

  Byte* data;
  Index row_stride;
  Index plane_stride;
  Index first_bit;
  Index bits;  ///< In each row.
  Index rows;
};

/// The lower or the higher of each pair of samples. `bool` stands for binary ones.
template <class T, bool Lower>
struct PickSamples {
  __device__ Cell operator()(Cell a, Cell b) const {
    if constexpr (std::is_same_v<T, bool>) {
      return Lower ? a & b : a | b;
    } else if constexpr (std::is_same_v<T, std::uint8_t>) {
      return Lower ? __vminu4(a, b) : __vmaxu4(a, b);
    } else if constexpr (std::is_same_v<T, std::uint16_t>) {
      return Lower ? __vminu2(a, b) : __vmaxu2(a, b);
    } else if constexpr (std::is_same_v<T, std::int16_t>) {
      return Lower ? __vmins2(a, b) : __vmaxs2(a, b);
    } else {
      // As on the CPU, the second wins if either is NaN.
      T first;
      T second;
      std::memcpy(&first, &a, sizeof a);
      std::memcpy(&second, &b, sizeof b);
      return (Lower ? first < second : first > second) ? a : b;
    }
  }
};

}  // namespace tilewave::detail::cuda
