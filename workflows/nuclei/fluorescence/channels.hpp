#pragma once

#include "tilewave/workflows/nuclei/options.hpp"

namespace tilewave::detail {

/// The file's own; or else red, green and blue for 8-bit RGB, and channel_0 and so on for others.
std::vector<std::string> names_of_channels(const ImageInfo& image);

/// The one that the options name, or else the one named DAPI or Hoechst. Nothing for a slide that
/// is to be taken as bright-field. Throws an `Error` if that is in doubt.
std::optional<int> find_nuclear_channel(const SourceInfo& slide, const NucleiOptions& options);

/// Throws an `Error` for an option that needs colours, and else gives the network for fluorescence.
void adapt_to_fluorescence(const std::filesystem::path& slide, NucleiOptions& options);

}  // namespace tilewave::detail
