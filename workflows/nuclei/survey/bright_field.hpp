#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

/// Throws if an overview in RGB shows fluorescence, or is grey where the options need colours.
/// The methods would find something in those too, but not nuclei.
void check_bright_field(const std::filesystem::path& slide, const Raster& overview,
                        const NucleiOptions& options);

/// Throws if a sample of what is said to be a nuclear channel, in `float32`, is dark on bright.
void check_dark_field(const std::filesystem::path& slide, const Raster& sample);

}  // namespace tilewave::detail
