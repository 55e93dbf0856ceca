#pragma once

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/core/scratch.hpp"
#include "tilewave/io/files/output_file.hpp"
#include "tilewave/io/tiff/directory_writer.hpp"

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

  /// Throws a `UsageError` if the file's format cannot hold such an image.
  PyramidWriter(const std::filesystem::path& path, const ImageInfo& image);

  /// Each level is half the one before, rounded up. The last fits in one tile. SVS has one more,
  /// which is its thumbnail.
  int levels() const { return static_cast<int>(levels_.size()); }
  TileGrid tiles(int level) const { return {levels_[level].size, tile_side}; }
  PixelFormat format() const { return levels_[0].format; }
  bool holds_classes() const { return holds_classes_; }

  /// Takes the part of a tile that lies in the image.
  std::vector<std::byte> encode(int level, const ConstView& tile, Scratch& scratch) const;
  /// Adds the header, and the directories after `end`. Tiles without a length are all zero, and
  /// share one copy.
  void finish(const OutputFile& file, std::vector<Places> places, Index end) const;

 private:
  bool is_thumbnail(int level) const { return is_svs_ && level == levels() - 1; }
  DirectoryWriter describe_level(int level, const Places& places) const;
  /// Points the tiles that were not written to one of zeros. Returns the file's new end.
  Index fill_gaps(const OutputFile& file, std::vector<Places>& places, Index end) const;

  std::vector<ImageInfo> levels_;
  bool is_svs_;
  bool holds_classes_;
};

}  // namespace tilewave::detail
