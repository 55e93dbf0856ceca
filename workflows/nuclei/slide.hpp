#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

/// Throws on all ranks unless it is 8-bit RGB with a sensible pixel size, which `mpp` may replace.
SourcePtr open_slide(Runtime& runtime, const std::filesystem::path& path,
                     std::optional<double> mpp);

/// Finer input is averaged down, unless it is within 10%. Coarser input is never enlarged.
Image at_working_resolution(const Image& slide);

}  // namespace tilewave::detail
