#pragma once

#include "tilewave/io/tiff/metadata.hpp"

namespace tilewave::detail {

/// Of the channels of a stack whose planes these are, in any dialect. Empty if the file has none.
std::vector<std::string> channel_names_in(const std::filesystem::path& path, TiffDialect dialect,
                                          const TiffStack& stack,
                                          const std::vector<TiffPage>& planes);

}  // namespace tilewave::detail
