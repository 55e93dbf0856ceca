#pragma once

#include "tilewave/core/image_info.hpp"
#include "tilewave/core/scratch.hpp"
#include "tilewave/core/tile_grid.hpp"
#include "tilewave/io/output_file.hpp"

namespace tilewave::detail {

/// The parts of a tiled pyramid file: lossless OME-TIFF, or JPEG-coded SVS, by the extension.
/// Tiles can be encoded and placed by anyone in any order, from `first_tile_offset` on.
class PyramidWriter {
 public:
  static constexpr Index tile_side = 256;
  static constexpr Index first_tile_offset = 16;

  /// Where each tile of a level lies in the file. Equal tiles may share their bytes.
  struct Places {
    std::vector<Index> offsets;
    std::vector<Index> lengths;
  };

  static bool handles(const std::filesystem::path& path);
  /// Throws a `UsageError` if the file's format cannot hold such an image.
  PyramidWriter(const std::filesystem::path& path, const ImageInfo& image);

  /// Each level is half the one before, rounded up. The last fits in one tile.
  int levels() const { return static_cast<int>(levels_.size()); }
  TileGrid tiles(int level) const { return {levels_[level].size, tile_side}; }
  PixelFormat format() const { return levels_[0].format; }

  /// Takes the part of a tile that lies in the image.
  std::vector<std::byte> encode(const ConstView& tile, Scratch& scratch) const;
  /// Masks and int32 labels keep every other pixel. Other images are averaged.
  void halve(const ConstView& pixels, const View& half) const;
  /// Adds the header, and the directories after `end`.
  void finish(const OutputFile& file, const std::vector<Places>& places, Index end) const;

 private:
  std::vector<ImageInfo> levels_;
  bool is_svs_;
  bool holds_classes_;
};

}  // namespace tilewave::detail
