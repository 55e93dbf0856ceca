#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// What OpenSlide passes over: it gives one focal plane, and only bright-field images.
struct UnreadParts {
  Index planes = 1;  ///< With the one that it gives.
  bool has_fluorescence = false;
};

/// `property` gives OpenSlide's property of that name, or "".
UnreadParts unread_parts(const std::filesystem::path& path,
                         const std::function<std::string_view(const char*)>& property);

}  // namespace tilewave::detail
