#include "tilewave/codelets/features/kernels.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"

namespace tilewave::detail {
namespace {

void mark_touching(const std::uint8_t* ridges, Index stride, Index count,
                   std::uint8_t* __restrict marks) {
  static_assert(static_cast<int>(Ridge::weak) == 1 && static_cast<int>(Ridge::strong) == 2);
  for (Index at = 0; at < count; ++at) {
    const auto three = [&](Index middle) {
      return ridges[middle - 1] | ridges[middle] | ridges[middle + 1];
    };
    marks[at] = ridges[at] & (three(at - stride) | three(at) | three(at + stride)) >> 1;
  }
}

/// The window's border has no ridges, so each has all its neighbours.
void follow_edges(std::span<Ridge> ridges, Index stride, Scratch& scratch) {
  const Index inner = std::ssize(ridges) - 2 * (stride + 1);
  if (inner <= 0) return;
  const Scratch::Scope scope(scratch);
  const std::array<Index, 8> steps{-stride - 1, -stride,    1 - stride, -1,
                                   1,           stride - 1, stride,     stride + 1};
  // Few weak ridges touch a strong one, and all that there is to follow begins with them.
  auto* marks = scratch.array<std::uint8_t>(inner).data();
  vectorised([&] {
    mark_touching(reinterpret_cast<std::uint8_t*>(&ridges[stride + 1]), stride, inner, marks);
  });
  Ridge** unfollowed = scratch.array<Ridge*>(inner + 1).data();
  std::size_t count = 0;
  for (Index at = 0; const void* mark = std::memchr(marks + at, 1, inner - at); ++at) {
    at = static_cast<const std::uint8_t*>(mark) - marks;
    *(unfollowed[count++] = &ridges[stride + 1 + at]) = Ridge::strong;
  }
  for (std::size_t next = 0; next < count; ++next) {
    Ridge* ridge = unfollowed[next];
#pragma GCC unroll 8
    for (const Index step : steps) {
      const int is_weak = static_cast<int>(ridge[step]) & 1;
      ridge[step] = static_cast<Ridge>(static_cast<int>(ridge[step]) + is_weak);
      unfollowed[count] = ridge + step;
      count += is_weak;
    }
  }
}

}  // namespace

Edges::Edges(const ConstView& window, Scratch& scratch)
    : gradients_(find_gradients(window, scratch)) {
  follow_edges(gradients_.ridges, stride_of(window.box), scratch);
}

void Edges::describe(std::span<const std::int32_t> places, double unit, RowWriter& row,
                     Scratch& scratch) const {
  describe_levels(gradients_.values.data(), places, unit, row);
  describe_gradients(gradients_.squares.data(), places, unit, row, scratch);
  Index edges = 0;
  for (const Index at : places) edges += gradients_.ridges[at] == Ridge::strong ? 1 : 0;
  row.add({static_cast<double>(edges),
           static_cast<double>(edges) / static_cast<double>(places.size())});
}

}  // namespace tilewave::detail
