#pragma once

#include "tilewave/core/sections.hpp"
#include "tilewave/io/format.hpp"

namespace tilewave::detail {

/// Lays out the file of a `RowSink`.
class VolumeWriter {
 public:
  using Write = std::function<void(Index offset, ConstBytes)>;

  VolumeWriter(const RowSink& sink, const ImageInfo& image);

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
