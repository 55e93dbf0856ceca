#pragma once

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/core/sections.hpp"
#include "tilewave/io/format.hpp"

namespace tilewave::detail {

/// The files of an OME-Zarr image. Anyone can write any chunk, in any order.
class ZarrWriter {
 public:
  ZarrWriter(const ImageInfo& image, ZarrVersion version);

  /// Each is half as wide and high as the one before, rounded up, and as deep.
  int levels() const { return static_cast<int>(sizes_.size()); }
  TileGrid chunks(int level) const { return {sizes_[level], chunk_}; }
  PixelFormat format() const { return image_.format; }
  bool holds_classes() const { return holds_classes_; }

  /// Each with its path in the image's directory.
  using Save = std::function<void(const std::filesystem::path&, ConstBytes)>;
  void write_metadata(const Save& save) const;
  /// Takes the part of a chunk that lies in the image. A channel that is all 0 gets no file.
  void write_chunk(int level, const ConstView& pixels, Scratch& scratch, const Save& save) const;

  /// Whether a directory holds nothing but an image's metadata and levels.
  static bool may_replace(const std::filesystem::path& directory);

 private:
  /// For the axes that the image has.
  template <class T>
  std::vector<T> per_axis(T channel, T z, T y, T x) const;
  std::string describe_image() const;
  std::string describe_level(int level) const;

  ImageInfo image_;
  bool is_zarr_3_;
  bool holds_classes_;
  Size chunk_;
  std::vector<Size> sizes_;
};

}  // namespace tilewave::detail
