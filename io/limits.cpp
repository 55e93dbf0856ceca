#include "tilewave/io/limits.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {

std::string excess_of(Size size, double channels) {
  if (std::max({size.width, size.height, size.depth}) > longest_side ||
      size.width * size.height > most_pixels / std::max<Index>(1, size.depth)) {
    return fmt::format("{} pixels exceed the limit of {} on a side and {} in all", to_string(size),
                       longest_side, most_pixels);
  }
  return channels > most_channels
             ? fmt::format("{} channels exceed the limit of {}", channels, most_channels)
             : "";
}

void check_dimensions(const std::filesystem::path& path, Size size, double channels) {
  if (Box::of(size).empty()) fail_on(path, "it states a size without pixels", copy_again);
  if (const std::string excess = excess_of(size, channels); !excess.empty())
    fail_on(path, excess, "if that is true, split it into several files");
}

void check_choice(const std::filesystem::path& path, const char* kind, std::optional<int> chosen,
                  Index count) {
  if (!chosen || (*chosen >= 1 && *chosen <= count)) return;
  fail_on(path, fmt::format("it has no {} {}", kind, *chosen),
          fmt::format("give --{} from 1 to {}", kind, count));
}

}  // namespace tilewave::detail
