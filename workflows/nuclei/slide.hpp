#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

/// Throws on all ranks unless it is 8-bit RGB with a sensible pixel size, which `mpp` may replace.
SourcePtr open_slide(Runtime& runtime, const std::filesystem::path& path,
                     std::optional<double> mpp);

/// The image that the options normalise to, or null.
SourcePtr open_target(const NucleiOptions& options);

/// Finer input is averaged down, unless it is within 10%. Coarser input is never enlarged.
Image at_resolution(const Image& slide, double working_mpp);

/// Reports a run's progress as a stretch of the whole.
NucleiOptions for_stretch(NucleiOptions options, double from, double to);

/// The same place in another number of pixels. A box covers at least the same region.
Point rescale(Point at, Size from, Size to);
Box rescale(const Box& box, Size from, Size to);

}  // namespace tilewave::detail
