#include "tilewave/codelets/features/kernels.hpp"

namespace tilewave::detail {
namespace {

/// The window's border has no ridges, so each has all its neighbours.
void follow_edges(std::span<Ridge> ridges, Index stride, Scratch& scratch) {
  const Scratch::Scope scope(scratch);
  const auto unfollowed = scratch.array<Index>(std::ssize(ridges) + 1);
  std::size_t count = 0;
  for (Index at = 0; at < std::ssize(ridges); ++at) {
    unfollowed[count] = at;
    count += ridges[at] == Ridge::strong ? 1 : 0;
  }
  while (count > 0) {
    const Index at = unfollowed[--count];
    for (const Index step :
         {-stride - 1, -stride, 1 - stride, Index{-1}, Index{1}, stride - 1, stride, stride + 1}) {
      if (ridges[at + step] != Ridge::weak) continue;
      ridges[at + step] = Ridge::strong;
      unfollowed[count++] = at + step;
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
  const Scratch::Scope scope(scratch);
  const auto picked = scratch.array<double>(std::ssize(places));
  std::transform(places.begin(), places.end(), picked.begin(),
                 [&](Index at) { return gradients_.values[at]; });
  describe_values(picked, unit, row, scratch);
  // As scikit-image scales it: the root of the mean square of the two sums, each over 4.
  std::transform(places.begin(), places.end(), picked.begin(),
                 [&](Index at) { return gradients_.squares[at] / 32; });
  for (double& square : picked) square = std::sqrt(square);
  describe_values(picked, unit, row, scratch);
  Index edges = 0;
  for (const Index at : places) edges += gradients_.ridges[at] == Ridge::strong ? 1 : 0;
  row.add({static_cast<double>(edges),
           static_cast<double>(edges) / static_cast<double>(places.size())});
}

}  // namespace tilewave::detail
