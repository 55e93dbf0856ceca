// In a sweep, the neighbours in the row before are plain maxima. Along the row, each pixel applies
// c -> max(value, min(mask, c)) to what comes from its predecessor. Such functions compose into one
// of the same form, so a vector resolves them all in a prefix scan of four steps.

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
using Block = hn::CappedTag<uint8_t, 16>;
using Vector = hn::Vec<Block>;
constexpr auto lanes = static_cast<Index>(hn::MaxLanes(Block()));

/// Sweeps are cheap, but each raises fewer pixels than the last. The queue does the rest.
constexpr int sweep_pairs = 4;

/// The tile with zeros all around it, through which nothing spreads.
struct Padded {
  uint8_t* state;
  const uint8_t* mask;
  Index width;  ///< In whole vectors.
  Index height;
  Index stride;
};

/// Moves the lanes in the sweep's direction, and lets zeros in.
template <int Direction, int Count>
HWY_INLINE Vector advance(Vector vector) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Xor(vector, vector);
#else
  if constexpr (Direction > 0) return hn::ShiftLeftLanes<Count>(Block(), vector);
  return hn::ShiftRightLanes<Count>(Block(), vector);
#endif
}

/// `blocked` is the complement of the mask, so that the zeros which come in leave it as it is.
template <int Direction, int Count = 1>
HWY_INLINE void scan(Vector& value, Vector& blocked) {
  if constexpr (Count < lanes) {
    value = hn::Max(value, hn::Min(hn::Not(blocked), advance<Direction, Count>(value)));
    blocked = hn::Max(blocked, advance<Direction, Count>(blocked));
    scan<Direction, 2 * Count>(value, blocked);
  }
}

HWY_INLINE Vector highest_in_row(const uint8_t* at, bool with_sides) {
  const Vector middle = hn::LoadU(Block(), at);
  if (!with_sides) return middle;
  return hn::Max(middle, hn::Max(hn::LoadU(Block(), at - 1), hn::LoadU(Block(), at + 1)));
}

template <int Direction>
HWY_NOINLINE void sweep(Padded tile, bool corners) {
  const Vector last_lane = hn::Set(Block(), Direction > 0 ? lanes - 1 : 0);
  for (Index row = 0; row < tile.height; ++row) {
    Index at = Direction > 0 ? row * tile.stride
                             : (tile.height - 1 - row) * tile.stride + tile.width - lanes;
    Vector carry = hn::Zero(Block());
    for (Index x = 0; x < tile.width; x += lanes, at += Direction * lanes) {
      const Vector mask = hn::LoadU(Block(), tile.mask + at);
      const Vector before = highest_in_row(tile.state + at - Direction * tile.stride, corners);
      Vector value = hn::Max(hn::LoadU(Block(), tile.state + at), hn::Min(before, mask));
      Vector blocked = hn::Not(mask);
      scan<Direction>(value, blocked);
      value = hn::Max(value, hn::Min(hn::Not(blocked), carry));
      hn::StoreU(value, Block(), tile.state + at);
      carry = hn::TableLookupBytes(value, last_lane);
    }
  }
}

/// Raises each pixel once more from all its neighbours, and notes those that rose.
void raise_and_note(const Padded& tile, bool corners, const View& output, cpu::ByteQueue& risen) {
  for (Index y = 0; y < tile.height; ++y) {
    const uint8_t* state = tile.state + y * tile.stride;
    auto* result = output.row<uint8_t>(y);
    std::copy_n(state, output.width(), result);
    for (Index x = 0; x < tile.width; x += lanes) {
      const Vector around = hn::Max(highest_in_row(state + x, true),
                                    hn::Max(highest_in_row(state + x - tile.stride, corners),
                                            highest_in_row(state + x + tile.stride, corners)));
      const Vector raised = hn::Min(around, hn::LoadU(Block(), tile.mask + y * tile.stride + x));
      const auto rose = hn::Ne(raised, hn::LoadU(Block(), state + x));
      if (hn::AllFalse(Block(), rose)) continue;
      std::array<uint8_t, lanes> values{};
      hn::StoreU(raised, Block(), values.data());
      Word bits = 0;
      hn::StoreMaskBits(Block(), rose, reinterpret_cast<uint8_t*>(&bits));
      for (; bits != 0; bits &= bits - 1) {
        const int lane = std::countr_zero(bits);
        result[x + lane] = values[lane];
        risen.push(values[lane],
                   {static_cast<std::uint16_t>(x + lane), static_cast<std::uint16_t>(y)});
      }
    }
  }
}

void sweep_tile(bool corners, const KernelCall& call, cpu::ByteQueue& unsettled) {
  const Index width = call.output.width();
  const Index height = call.output.height();
  const Index stride = round_up(width, lanes) + 16;
  const auto padded_array = [&]() {
    return call.scratch.filled<uint8_t>((height + 2) * stride + 16, 0).data() + stride + 16;
  };
  uint8_t* state = padded_array();
  uint8_t* mask = padded_array();
  for (Index y = 0; y < height; ++y) {
    std::copy_n(call.inputs[0].row<uint8_t>(y), width, state + y * stride);
    std::copy_n(call.inputs[1].row<uint8_t>(y), width, mask + y * stride);
    for (Index at = y * stride; at < y * stride + width; at += lanes) {
      hn::StoreU(hn::Min(hn::LoadU(Block(), state + at), hn::LoadU(Block(), mask + at)), Block(),
                 state + at);
    }
  }
  const Padded tile{state, mask, stride - 16, height, stride};
  for (int pair = 0; pair < sweep_pairs; ++pair) {
    sweep<1>(tile, corners);
    sweep<-1>(tile, corners);
  }
  raise_and_note(tile, corners, call.output, unsettled);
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
