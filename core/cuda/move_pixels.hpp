#pragma once

#include "tilewave/core/gpu.hpp"

/// What `Gpu` does to copy and to fill. Many boxes take one launch.
namespace tilewave::detail::cuda {

void copy_pixels(std::span<const PixelCopy> copies, Gpu& gpu);
void fill_pixels(const View& view, std::span<const Box> boxes, const Pixel& value, Gpu& gpu);

}  // namespace tilewave::detail::cuda
