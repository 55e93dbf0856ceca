#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// The file may be compressed by gzip.
bool is_nifti(const std::filesystem::path& path);
/// Null if it is none.
SourcePtr open_nifti(const std::filesystem::path& path);

}  // namespace tilewave::detail
