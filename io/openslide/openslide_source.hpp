#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// OpenSlide's name for the file's format; empty if it does not know it.
std::string openslide_vendor(const std::filesystem::path& path);
/// Whether it knows the file, and that is no TIFF that is read directly.
bool needs_openslide(const std::filesystem::path& path);

/// Gives RGB, with the slide's background colour where nothing was scanned. As in QuPath, the
/// image is cut to the bounds of what was scanned, if the file has any.
SourcePtr open_with_openslide(const std::filesystem::path& path, std::optional<int> plane);

}  // namespace tilewave::detail
