#include <algorithm>
#include <numeric>

#include "tilewave/codelets/geometry/picker.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/geometry/picker_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void make_moves(std::span<const Picker::Move> moves, const std::uint8_t* row,
                std::uint8_t* picked) {
  for (const Picker::Move& move : moves) {
#if HWY_TARGET == HWY_SCALAR
    for (int at = 0; at < Picker::slack; ++at)
      picked[move.to + at] = row[move.from + move.shuffle[at]];
#else
    const hn::FixedTag<std::uint8_t, Picker::slack> tag;
    const auto shuffle = hn::LoadU(tag, move.shuffle.data());
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(tag, row + move.from), shuffle), tag,
               picked + move.to);
#endif
  }
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(make_moves);

Picker::Picker(std::span<const std::int32_t> places, int sample_bytes) {
  const int most = slack / sample_bytes;
  for (auto first = places.begin(), end = first; first != places.end(); first = end) {
    std::int64_t lowest = *first;
    for (std::int64_t highest = lowest; end != places.end() && end - first < most; ++end) {
      highest = std::max<std::int64_t>(highest, *end);
      if (highest - std::min<std::int64_t>(lowest, *end) >= most) break;
      lowest = std::min<std::int64_t>(lowest, *end);
    }
    Move move{{}, lowest * sample_bytes, (first - places.begin()) * sample_bytes};
    std::uint8_t* bytes = move.shuffle.data();
    for (auto place = first; place != end; ++place, bytes += sample_bytes)
      std::iota(bytes, bytes + sample_bytes, (*place - lowest) * sample_bytes);
    moves_.push_back(move);
  }
}

void Picker::pick(const void* row, void* picked) const {
  const auto move = HWY_DYNAMIC_DISPATCH(make_moves);
  move(moves_, static_cast<const std::uint8_t*>(row), static_cast<std::uint8_t*>(picked));
}

}  // namespace tilewave::detail
#endif
