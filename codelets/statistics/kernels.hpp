#pragma once

#include "tilewave/graph/kernel.hpp"

namespace tilewave::detail {

constexpr int byte_values = 256;

namespace cpu {
void count_values(const ConstView& pixels, std::span<double> counts);
}

namespace cuda {
void count_values(const ConstView& pixels, std::span<double> counts, Gpu& gpu);
}

}  // namespace tilewave::detail
