#pragma once

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// Null if the file, which may be compressed by gzip, is no NIfTI.
SourcePtr open_nifti(const std::filesystem::path& path);

}  // namespace tilewave::detail
