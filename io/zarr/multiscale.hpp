#pragma once

#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/io/zarr/array.hpp"

namespace tilewave::detail {

/// An image of OME-Zarr: its levels, and what their axes mean.
struct Multiscale {
  /// Throws as `ZarrArray` does.
  explicit Multiscale(const std::filesystem::path& group);

  static Index along(std::optional<std::size_t> axis, const ZarrArray::Shape& values, Index usual) {
    return axis ? values[*axis] : usual;
  }
  Size size_of(const ZarrArray::Shape& shape) const {
    return {along(x, shape, 1), along(y, shape, 1), along(z, shape, 1)};
  }
  ZarrArray::Shape place_of(Point point, Index of_channel) const;

  std::vector<ZarrArray> levels;
  ImageInfo full;
  /// Time takes the place of the channels, if there is only one.
  std::optional<std::size_t> x, y, z, channel;

 private:
  std::optional<std::size_t>& role_of(const std::string& axis);
  /// Drops the levels from the first that has another type or other channels.
  void keep_alike_levels(const std::filesystem::path& group);
};

}  // namespace tilewave::detail
