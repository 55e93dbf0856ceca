#pragma once

#include "tilewave/io/file.hpp"
#include "tilewave/io/image_source.hpp"
#include "tilewave/io/tiff/metadata.hpp"

namespace tilewave::detail {

/// Which pages of a file make up its image.
struct TiffLayout {
  explicit TiffLayout(const InputFile& file);

  bool is_stack() const { return stack.pages() > 1; }
  const TiffPage& page(int level, Index slice, Index channel) const {
    if (!is_stack()) return pages[level];
    return pages[stack.channels_first ? slice * stack.channels + channel
                                      : channel * stack.slices + slice];
  }

  TiffStack stack;
  std::vector<TiffPage> pages;  ///< The levels of a pyramid, or the planes of a stack.
  SourceInfo info;
};

}  // namespace tilewave::detail
