#include "tilewave/io/limits.hpp"

#include <fmt/core.h>

#include "tilewave/io/file.hpp"

namespace tilewave::detail {

void check_dimensions(const std::filesystem::path& path, Size size, double channels) {
  constexpr std::string_view remedy = "if that is true, split it into several files";
  if (Box::of(size).empty()) fail_on(path, "it states a size without pixels", copy_again);
  if (std::max({size.width, size.height, size.depth}) > longest_side ||
      size.width * size.height > most_pixels / size.depth) {
    fail_on(path,
            fmt::format("{} pixels exceed the limit of {} on a side and {} in all", to_string(size),
                        longest_side, most_pixels),
            remedy);
  }
  if (channels > most_channels) {
    fail_on(path, fmt::format("{} channels exceed the limit of {}", channels, most_channels),
            remedy);
  }
}

}  // namespace tilewave::detail
