#include "tilewave/core/pixels/image_info.hpp"

namespace tilewave {

ImageInfo ImageInfo::with_format(PixelFormat other) const {
  ImageInfo result = *this;
  result.format = other;
  if (other.channels != format.channels) result.time_step.reset();
  if (other.channels != format.channels || other.is_binary()) result.channel_names.clear();
  return result;
}

Affine detail::same_field_of_view(Size from, Size to) {
  const auto ratio = [](Index a, Index b) {
    return static_cast<double>(a) / static_cast<double>(b);
  };
  const Affine::Vector step{ratio(to.width, from.width), ratio(to.height, from.height),
                            ratio(to.depth, from.depth)};
  return Affine::scaling(step, {step[0] / 2 - 0.5, step[1] / 2 - 0.5, step[2] / 2 - 0.5});
}

ImageInfo ImageInfo::resampled(Size other) const {
  ImageInfo result = mapped(other, detail::same_field_of_view(other, size));
  result.origin = origin;  // Without the rounding.
  return result;
}

ImageInfo ImageInfo::mapped(Size other, const Affine& source) const {
  ImageInfo result{
      .size = other, .format = format, .time_step = time_step, .channel_names = channel_names};
  const auto& [along_x, along_y, along_z] = source.rows;
  if (along_x[0] > 0 && along_y[1] > 0 && along_x[1] == 0 && along_y[0] == 0) {
    result.scale = {scale.x * along_x[0], scale.y * along_y[1]};
    result.origin =
        to_full_resolution({along_x[3] + 0.5 - along_x[0] / 2, along_y[3] + 0.5 - along_y[1] / 2});
  }
  const PerAxis flat = mpp.value_or(PerAxis{1, 1});
  const Affine steps = Affine::scaling({flat.x, flat.y, slice_spacing.value_or(flat.x)}) * source;
  if (mpp) result.mpp = {steps.stretch(0), steps.stretch(1)};
  if (slice_spacing) result.slice_spacing = steps.stretch(2);
  if (orientation) result.orientation = {orientation->to_world * source, orientation->space};
  return result;
}

}  // namespace tilewave
