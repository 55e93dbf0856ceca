#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/core/pixels/raster.hpp"
#include "tilewave/core/scratch.hpp"
#include "tilewave/io/files/file_stamp.hpp"

namespace tilewave {

struct SourceInfo {
  std::filesystem::path path;  ///< Empty when there is no file.
  std::string kind;            ///< Such as "Aperio SVS" or "PNG".
  /// The pyramid, largest level first. All levels have the same format and field of view.
  std::vector<ImageInfo> levels;
  /// The side of the first level's square tiles, or 0. Tiles that are a multiple of it decode
  /// nothing twice.
  Index stored_tile = 0;
  /// If the first level is stored in strips, the bytes of one row: a row of tiles is then held
  /// decoded, so the tiles should not be high. Else 0.
  Index strip_row_bytes = 0;
  /// All that it reads, as they were when it was opened. A run fails if one has changed since.
  std::vector<FileStamp> files;
  /// If it is cut to the bounds of what was scanned: where those begin in the scanner's whole area.
  Point bounds_corner;

  /// The nearest side for tiles that decode nothing twice.
  Index in_stored_tiles(Index side) const {
    if (stored_tile <= 0 || stored_tile > side) return side;
    return (side + stored_tile / 2) / stored_tile * stored_tile;
  }
};

/// What a source throws if only a part of a level is damaged, so that a run may go on without it.
class BadTileError : public Error {
 public:
  BadTileError(const std::string& message, const Box& damaged, const Pixel& in_its_place)
      : Error(message), box(damaged), background(in_its_place) {}

  Box box;                     ///< In the pixels of the level that was read.
  std::optional<Box> in_file;  ///< For the report, if that level is not one of the file's.
  Pixel background;
};

/// Pixels that can be fetched a region at a time. Derive from it to feed a workflow your own.
class ImageSource {
 public:
  virtual ~ImageSource() = default;

  const SourceInfo& info() const { return info_; }

  /// Fills `pixels`, whose box lies within the level. Workers call it at the same time.
  /// Returns how many stored tiles, strips or pictures it had to decode.
  virtual Index read(int level, const View& pixels, Scratch& scratch) const = 0;
  /// The same for `at_half_size`. A format may override it, if it can decode straight to that size.
  virtual Index read_halved(const View& pixels, Scratch& scratch) const;

  /// The smallest level that has at least `size` pixels along each axis, or else the first.
  int level_for(Size size) const;

 protected:
  explicit ImageSource(SourceInfo info) : info_(std::move(info)) {}

 private:
  SourceInfo info_;
};

using SourcePtr = std::shared_ptr<const ImageSource>;

struct OpenOptions {
  /// From 1. It must be given for a file with several scenes: images of their own size and place.
  std::optional<int> scene;
  /// From 1. Takes only this one of the focal planes of a slide or a TIFF stack.
  std::optional<int> plane;
  /// For masks and labels: the values as they are stored, without a colour table or an inversion,
  /// and 0 where they are quite transparent.
  bool stored_values = false;

  friend bool operator==(const OpenOptions&, const OpenOptions&) = default;
};

/// Opens a file of any of the `formats` by its contents, whatever its name. Pixels are
/// decoded when they are read.
SourcePtr open_image(const std::filesystem::path& path, const OpenOptions& options = {});
int count_scenes(const std::filesystem::path& path);

/// A warning if a given pixel size is not the one that a file states, or "".
std::string mpp_contradiction(std::optional<PerAxis> stated, std::optional<double> given);

/// Each pixel is the mean of 2 x 2 of the first level, whose last row or column is left out if odd.
/// JPEG tiles are reduced by their decoder, which takes far less time, and rounds differently.
SourcePtr at_half_size(SourcePtr source);

SourcePtr memory_source(Raster pixels);
/// Reads the caller's own memory without a copy. It must stay as it is until the last run that
/// reads it has ended; `owner` is kept for as long as the source.
SourcePtr view_source(const ConstView& pixels, std::shared_ptr<const void> owner = nullptr);

}  // namespace tilewave
