// A pixel from the queue first fills the stretch of its row that rises to its level, as in a
// scan-line fill. Of each such stretch above and below, only one pixel is queued.

#include <bit>

#include "tilewave/codelets/wavefront/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/wavefront/spans_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using std::uint8_t;
using Window = hn::CappedTag<uint8_t, 16>;
constexpr int window = 16;

/// A bit for each pixel of a window.
struct Rising {
  unsigned at_all;
  unsigned fully;
};

template <class Mask>
HWY_INLINE unsigned bits_of(Mask mask) {
  Word bits = 0;
  hn::StoreMaskBits(Window(), mask, reinterpret_cast<uint8_t*>(&bits));
  return static_cast<unsigned>(bits);
}

HWY_INLINE Rising rising_to(uint8_t level, const uint8_t* state, const uint8_t* mask) {
  const auto levels = hn::Set(Window(), level);
  const auto allowed = hn::Min(levels, hn::LoadU(Window(), mask));
  const unsigned rises = bits_of(hn::Gt(allowed, hn::LoadU(Window(), state)));
  return {rises, rises & bits_of(hn::Eq(allowed, levels))};
}

/// The run of set bits that holds `seed`.
HWY_INLINE unsigned run_around(unsigned seed, unsigned open) {
  return ((open + seed) & ~open) - (1U << std::bit_width(~open & (seed - 1)));
}

HWY_FLATTEN bool spread_tile(bool corners, View state, ConstView mask, cpu::ByteQueue& queue) {
  if (hn::Lanes(Window()) < window || state.width() < window) return false;
  const Index last_left = state.width() - window;
  const Index last_row = state.height() - 1;
  const auto spread_from = [=, &queue](uint8_t level, cpu::Spot spot) HWY_ATTR {
    const Index y = spot.y;
    const Index left = std::clamp<Index>(spot.x - window / 2, 0, last_left);
    uint8_t* own = state.row<uint8_t>(y) + left;
    const uint8_t* limit = mask.row<uint8_t>(y) + left;
    if (own[spot.x - left] != level) return;  // It has risen since, and spread then.

    const unsigned seed = 1U << (spot.x - left);
    const Rising here = rising_to(level, own, limit);
    const unsigned span = run_around(seed, here.fully | seed);
    const unsigned beside = span | span << 1 | span >> 1;
    const auto queued_in = [&](Index away) HWY_ATTR -> Word {
      const Rising row =
          rising_to(level, own + away * state.row_stride, limit + away * mask.row_stride);
      const unsigned reach = corners ? beside : span;
      return row.at_all & reach & ~(row.fully & (row.fully & reach) << 1);
    };
    // A stretch that reaches the window's end goes on from there.
    constexpr unsigned ends = 1 | 1 << (window - 1);
    Word queued = Word{here.at_all & beside & (~span | ends)} << window;
    if (y > 0) queued |= queued_in(-1);
    if (y < last_row) queued |= queued_in(1) << 2 * window;
    const Word filled = span;
    const auto is_filled = hn::LoadMaskBits(Window(), reinterpret_cast<const uint8_t*>(&filled));
    hn::StoreU(hn::IfThenElse(is_filled, hn::Set(Window(), level), hn::LoadU(Window(), own)),
               Window(), own);
    for (; queued != 0; queued &= queued - 1) {
      const auto bit = static_cast<unsigned>(std::countr_zero(queued));
      const Index x = bit % window;
      const Index away = Index{bit / window} - 1;
      const uint8_t risen = std::min(level, limit[away * mask.row_stride + x]);
      own[away * state.row_stride + x] = risen;
      queue.push(risen,
                 {static_cast<std::uint16_t>(left + x), static_cast<std::uint16_t>(y + away)});
    }
  };
  queue.drain(spread_from);
  return true;
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(spread_tile);

bool cpu::spread_by_spans(Connectivity connectivity, const View& state, const ConstView& mask,
                          ByteQueue& queue) {
  return HWY_DYNAMIC_DISPATCH(spread_tile)(connectivity == Connectivity::eight, state, mask, queue);
}

}  // namespace tilewave::detail
#endif
