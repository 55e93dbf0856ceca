#pragma once

#include "tilewave/workflows/nuclei/results.hpp"

namespace tilewave::detail {

/// As `analyse_nuclei`, into a directory that other slides and commands may want too.
NucleiResult analyse_slide(Runtime& runtime, const std::filesystem::path& slide,
                           const std::filesystem::path& directory, const NucleiOptions& options,
                           const NextDirectory& next);

}  // namespace tilewave::detail
