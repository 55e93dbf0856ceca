#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

/// What the colours of some tissue show besides haematoxylin, or nothing if they are too faint to
/// tell. `tissue` is `uint8` of the same size, and 0 at the pixels that do not count.
std::optional<SecondStain> detect_second_stain(const Raster& rgb, const Raster& tissue);

/// The stain to work with. Adds a warning if the options state one that the slide contradicts, and
/// throws an `Error` if they leave it to a slide that the other options do not suit.
SecondStain choose_second_stain(const std::filesystem::path& slide,
                                std::optional<SecondStain> detected, const NucleiOptions& options,
                                std::vector<std::string>& warnings);

}  // namespace tilewave::detail
