#pragma once

#include <filesystem>
#include <functional>

#include "tilewave/core/image_info.hpp"
#include "tilewave/core/scratch.hpp"
#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// Lays out a NIfTI file or a TIFF stack. Their pixels are not compressed, so each row has its
/// place before any is known, and any rank can write it.
class VolumeWriter {
 public:
  using Write = std::function<void(Index offset, ConstBytes)>;

  static bool handles(const std::filesystem::path& path, Size size);
  VolumeWriter(const std::filesystem::path& path, const ImageInfo& image);

  /// All that precedes the pixels.
  const std::string& header() const { return header_; }
  Index file_bytes() const { return std::ssize(header_) + image_.format.bytes(image_.size); }
  /// For a view of whole rows.
  void write_rows(const ConstView& rows, Scratch& scratch, const Write& write) const;

 private:
  ImageInfo image_;
  int interleaved_;  ///< The channels that lie together.
  std::string header_;
};

}  // namespace tilewave::detail
