#pragma once

#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/io/tiff/directory_writer.hpp"

namespace tilewave::detail {

/// The fields that say a page's size, format and resolution.
DirectoryWriter describe_page(const ImageInfo& image);

/// The start of an OME-TIFF with a page for each slice, whose packed pixels are to follow.
std::string stack_header_for(const ImageInfo& volume);

}  // namespace tilewave::detail
