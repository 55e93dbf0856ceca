#include "tilewave/core/processor.hpp"

namespace tilewave::detail {

View Processor::image(const Box& box, PixelFormat format) const {
  return gpu != nullptr ? gpu->image(box, format) : scratch.image(box, format);
}

void Processor::copy(std::span<const PixelCopy> copies) const {
  if (gpu != nullptr) return gpu->copy_pixels(copies);
  for (const auto& [from, to, within] : copies) copy_pixels(from, to, within);
}

void Processor::copy(const ConstView& from, const View& to) const {
  const PixelCopy all{from, to, to.box};
  copy({&all, 1});
}

void Processor::fill(const View& view, std::span<const Box> boxes, const Pixel& value) const {
  if (gpu != nullptr) return gpu->fill_pixels(view, boxes, value);
  for (const Box& box : boxes) fill_pixels(view, box, value);
}

}  // namespace tilewave::detail
