#include "tilewave/core/pixels/raster.hpp"

#include <fmt/core.h>

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave {

Raster::Raster(Size size, PixelFormat format) : size_(size), format_(format) {
  if (Box::of(size).empty() || format.channels < 1 || (format.is_binary() && format.channels > 1)) {
    throw UsageError(
        fmt::format("an image cannot be {} pixels of {}", to_string(size), to_string(format)));
  }
  bytes_.resize(format.bytes(size));
}

Raster::Raster(const ConstView& pixels) : Raster(pixels.box.size(), pixels.format) {
  copy_pixels(pixels.placed_at({}), view());
}

void Raster::check_inside(Point where, int channel) const {
  if (!Box::of(size_).contains(Box::at(where, {1, 1})) || channel < 0 ||
      channel >= format_.channels) {
    throw UsageError(fmt::format("there is no channel {} at ({}, {}, {}) in {} pixels of {}",
                                 channel, where.x, where.y, where.z, to_string(size_),
                                 to_string(format_)));
  }
}

double Raster::get(Point where, int channel) const {
  check_inside(where, channel);
  if (format_.is_binary()) return bits::test(view().row<Word>(where.y, where.z), where.x) ? 1 : 0;
  return visit_sample_type(format_.type, [&]<class T>(T) -> double {
    return view().row<T>(where.y, where.z)[where.x * format_.channels + channel];
  });
}

void Raster::set(Point where, double value, int channel) {
  check_inside(where, channel);
  if (format_.is_binary()) {
    bits::assign(view().row<Word>(where.y, where.z), where.x, where.x + 1, value != 0);
    return;
  }
  visit_sample_type(format_.type, [&]<class T>(T) {
    view().row<T>(where.y, where.z)[where.x * format_.channels + channel] = saturate<T>(value);
  });
}

}  // namespace tilewave
