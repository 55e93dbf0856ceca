#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/core/pixels/image_info.hpp"

struct tiff;

namespace tilewave::detail {

/// A libtiff handle, for one thread at a time. It keeps its messages instead of printing them.
class TiffHandle {
 public:
  explicit TiffHandle(const std::filesystem::path& path);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;
  ~TiffHandle();

  tiff* get() const { return tiff_; }
  const std::string& last_error() const { return last_error_; }
  /// Makes the directory at this file offset the current one.
  void select(std::uint64_t directory);
  [[noreturn]] void fail_on_directory() const;

 private:
  std::filesystem::path path_;
  std::string last_error_;
  tiff* tiff_ = nullptr;
};

/// One directory of a TIFF file. A chunk is a tile or a strip.
struct TiffPage {
  std::uint64_t directory = 0;
  Size size;
  Size chunk_size;
  bool is_tiled = false;
  bool is_reduced = false;  ///< Or another page's mask of transparency.
  bool has_planes = false;  ///< Each sample has chunks of its own.
  int samples = 1;
  int bits = 1;
  int sample_format = 0;
  int photometric = 0;
  int compression = 0;
  int orientation = 1;
  std::vector<int> extra_samples;
  std::vector<std::uint16_t> palette;  ///< All reds, then greens, then blues.
  std::vector<std::uint64_t> chunk_offsets;
  std::vector<std::uint64_t> chunk_lengths;
  std::vector<std::byte> jpeg_tables;
  std::vector<std::uint64_t> subdirectories;
  std::string description;
  std::string name;
  PerAxis pixels_per_unit;
  double unit_micrometres = 0;  ///< 0 if the resolution has no unit.

  // These follow from the file's dialect, and from what the page is read for.
  Index first_chunk = 0;  ///< If it stands for one sample of a page in planes.
  bool gives_stored_values = false;
  bool is_ycbcr_jpeg2000 = false;

  TileGrid chunks() const { return {size, chunk_size}; }
};

/// Reads the handle's current directory.
TiffPage read_page(const TiffHandle& file);

}  // namespace tilewave::detail
