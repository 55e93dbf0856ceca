// The tile is cut into as many bands of rows as a vector has lanes, and each lane makes Vincent's
// raster sweeps in its own band. Between two sweeps, the bands learn each other's outer rows.

#include <array>
#include <bit>

#include "tilewave/codelets/wavefront/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/wavefront/sweeps_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using std::uint8_t;
using Tag = hn::CappedTag<uint8_t, 32>;
using Vector = hn::Vec<Tag>;
constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Tag()));

/// Sweeps are cheap, but each raises fewer pixels than the last. The queue does the rest.
constexpr int rounds = 6;
constexpr int pairs_in_a_round = 2;
/// Fewer would cut too many floods short, and more would not stay in the cache.
constexpr Index columns_at_once = 160;

/// Bytes as a matrix.
template <class Byte>
struct Rows {
  Byte* first;
  Index stride;

  Byte* at(Index row, Index column) const { return first + row * stride + column; }
};

constexpr Index block_side = std::min<Index>(lanes, 16);

HWY_INLINE void transpose_block(Rows<const uint8_t> from, Rows<uint8_t> to) {
  const hn::CappedTag<uint8_t, block_side> tag;
  std::array<hn::Vec<decltype(tag)>, block_side> rows;
  for (Index at = 0; at < block_side; ++at) rows[at] = hn::LoadU(tag, from.at(at, 0));
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    decltype(rows) mixed;
    for (Index at = 0; at < block_side / 2; ++at) {
      mixed[2 * at] = hn::InterleaveLower(tag, rows[at], rows[at + block_side / 2]);
      mixed[2 * at + 1] = hn::InterleaveUpper(tag, rows[at], rows[at + block_side / 2]);
    }
    for (Index at = 0; at < block_side; ++at) rows[at] = mixed[at];
  }
#endif
  for (Index at = 0; at < block_side; ++at) hn::StoreU(rows[at], tag, to.at(at, 0));
}

/// The last blocks overlap those before them.
HWY_NOINLINE void transpose(Rows<const uint8_t> from, Index rows, Index columns, Rows<uint8_t> to) {
  if (rows < block_side || columns < block_side) {
    for (Index y = 0; y < rows; ++y) {
      for (Index x = 0; x < columns; ++x) *to.at(x, y) = *from.at(y, x);
    }
    return;
  }
  for (Index left = 0; left < columns; left += block_side) {
    for (Index top = 0; top < rows; top += block_side) {
      const Index x = std::min(left, columns - block_side);
      const Index y = std::min(top, rows - block_side);
      transpose_block({from.at(y, x), from.stride}, {to.at(x, y), to.stride});
    }
  }
}

/// Holds the tile column by column, with zeros all around it, through which nothing spreads.
template <bool Corners>
class Bands {
 public:
  explicit Bands(const KernelCall& call)
      : width_(call.output.width()),
        height_(call.output.height()),
        rows_(divide_up(height_, lanes) | 1),
        stride_((rows_ + 2) * lanes),
        state_(load(call.inputs[0], call.scratch)),
        mask_(load(call.inputs[1], call.scratch)) {
    for (Index at = 0; at < width_ * stride_; at += lanes)
      hn::StoreU(hn::Min(state(at), hn::LoadU(Tag(), mask_ + at)), Tag(), state_ + at);
  }

  /// Each round cuts the columns elsewhere.
  void sweep() {
    for (int round = 0; round < rounds; ++round) {
      for (Index left = -(round % 2) * columns_at_once / 2; left < width_;
           left += columns_at_once) {
        const Index first = std::max<Index>(0, left);
        const Index count = std::min(width_, left + columns_at_once) - first;
        for (int pair = 0; pair < pairs_in_a_round; ++pair) {
          sweep_columns<1>(first, count);
          sweep_columns<-1>(first + count - 1, count);
        }
      }
    }
  }

  /// Raises each pixel once more from all its neighbours, and notes those that rose.
  void raise_and_note(cpu::ByteQueue& risen) {
    for (Index x = 0; x < width_; ++x) share_outer_rows(x);
    for (Index x = 0; x < width_; ++x) {
      for (Index row = 0, at = x * stride_; row < rows_; ++row, at += lanes) {
        const Vector beside = hn::Max(highest_beside(at - stride_), highest_beside(at + stride_));
        const Vector around = hn::Max(beside, hn::Max(state(at - lanes), state(at + lanes)));
        const Vector raised = hn::Max(state(at), hn::Min(around, hn::LoadU(Tag(), mask_ + at)));
        Word rose = 0;
        hn::StoreMaskBits(Tag(), hn::Ne(raised, state(at)), reinterpret_cast<uint8_t*>(&rose));
        hn::StoreU(raised, Tag(), state_ + at);
        for (; rose != 0; rose &= rose - 1) {
          const int band = std::countr_zero(rose);
          risen.push(state_[at + band], {static_cast<std::uint16_t>(x),
                                         static_cast<std::uint16_t>(band * rows_ + row)});
        }
      }
    }
  }

  void store(const View& output) const {
    for_each_piece([&](Index row, Index bands, Index x, Index columns) HWY_ATTR {
      transpose({state_ + x * stride_ + row * lanes, stride_}, columns, bands,
                {output.row<uint8_t>(row) + x, rows_ * output.row_stride});
    });
  }

 private:
  /// Each is the same row of all bands that have it, and a few cache lines long.
  template <class Visit>
  void for_each_piece(Visit visit) const {
    constexpr Index longest = 256;
    for (Index x = 0; x < width_; x += longest) {
      for (Index row = 0; row < rows_; ++row)
        visit(row, divide_up(height_ - row, rows_), x, std::min(longest, width_ - x));
    }
  }

  uint8_t* load(const ConstView& image, Scratch& scratch) const {
    uint8_t* first = scratch.filled<uint8_t>((width_ + 2) * stride_, 0).data() + stride_ + lanes;
    for_each_piece([&](Index row, Index bands, Index x, Index columns) HWY_ATTR {
      transpose({image.row<uint8_t>(row) + x, rows_ * image.row_stride}, bands, columns,
                {first + x * stride_ + row * lanes, stride_});
    });
    return first;
  }

  Vector state(Index at) const { return hn::LoadU(Tag(), state_ + at); }

  Vector highest_beside(Index at) const {
    if constexpr (!Corners) return state(at);
    return hn::Max(state(at), hn::Max(state(at - lanes), state(at + lanes)));
  }

  void share_outer_rows(Index x) {
    uint8_t* top = state_ + x * stride_;
    uint8_t* below = top + rows_ * lanes;
    const Vector last_rows = hn::LoadU(Tag(), below - lanes - 1);
    const Vector first_rows = hn::LoadU(Tag(), top + 1);
    hn::StoreU(hn::IfThenZeroElse(hn::FirstN(Tag(), 1), last_rows), Tag(), top - lanes);
    hn::StoreU(hn::IfThenElseZero(hn::FirstN(Tag(), lanes - 1), first_rows), Tag(), below);
  }

  template <int Direction>
  HWY_NOINLINE void sweep_columns(Index first, Index count) const {
    Bands bands = *this;  // A copy, which no store to a pixel can change.
    constexpr Index step = Direction * lanes;
    for (Index x = first; count > 0; --count, x += Direction) {
      bands.share_outer_rows(x);
      Index at = x * bands.stride_ + (Direction > 0 ? 0 : (bands.rows_ - 1) * lanes);
      const Index back = Direction * bands.stride_;
      Vector value = bands.state(at - step);
      Vector passed = bands.state(at - back - step);
      Vector level = bands.state(at - back);
#pragma GCC unroll 4
      for (const Index end = at + bands.rows_ * step; at != end; at += step) {
        const Vector ahead = bands.state(at - back + step);
        const Vector before = Corners ? hn::Max(hn::Max(passed, level), ahead) : level;
        value = hn::Min(hn::Max(value, hn::Max(before, bands.state(at))),
                        hn::LoadU(Tag(), bands.mask_ + at));
        hn::StoreU(value, Tag(), bands.state_ + at);
        passed = level;
        level = ahead;
      }
    }
  }

  Index width_;
  Index height_;
  Index rows_;    ///< Of a band. An odd number spreads the bands over the cache's sets.
  Index stride_;  ///< From a column to the next.
  uint8_t* state_;
  const uint8_t* mask_;
};

void sweep_tile(bool corners, const KernelCall& call, cpu::ByteQueue& unsettled) {
  const auto run = [&](auto bands) HWY_ATTR {
    bands.sweep();
    bands.raise_and_note(unsettled);
    bands.store(call.output);
  };
  if (corners) {
    run(Bands<true>(call));
  } else {
    run(Bands<false>(call));
  }
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(sweep_tile);

void cpu::sweep_bytes(Connectivity connectivity, const KernelCall& call, ByteQueue& unsettled) {
  HWY_DYNAMIC_DISPATCH(sweep_tile)(connectivity == Connectivity::eight, call, unsettled);
}

}  // namespace tilewave::detail
#endif
