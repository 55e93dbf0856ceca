#include <array>
#include <functional>

#include "tilewave/codelets/statistics/kernels.hpp"

namespace tilewave::detail::cpu {

void count_values(const ConstView& pixels, std::span<double> counts) {
  std::array<Index, byte_values> seen{};
  for_each_row(pixels, [&](Index y, Index z) {
    for (const auto value : std::span(pixels.row<std::uint8_t>(y, z), pixels.width()))
      ++seen[value];
  });
  std::transform(seen.begin(), seen.end(), counts.begin(), counts.begin(), std::plus<>());
}

}  // namespace tilewave::detail::cpu
