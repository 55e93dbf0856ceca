#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/core/geometry/geometry.hpp"

/// What a file may claim. All are far above real use, and are checked before anything is allocated.
namespace tilewave::detail {

constexpr Index longest_side = (Index{1} << 30) - 1;
constexpr Index most_pixels = Index{1} << 42;
constexpr Index most_channels = 16384;
constexpr Index most_pages = 200'000;
/// Of what can only be decoded in one piece: a picture, a strip, a compressed scan.
constexpr Index most_bytes_at_once = Index{4} << 30;
constexpr Index most_text_bytes = Index{1} << 30;
constexpr Index deepest_json = 100;

/// Why no image can be so large, or "".
std::string excess_of(Size size, double channels);

/// `channels` is a real number, since a product of a header's fields may overflow.
void check_dimensions(const std::filesystem::path& path, Size size, double channels);

/// Throws an `Error` if a scene or plane is chosen that is not among so many, counted from 1.
void check_choice(const std::filesystem::path& path, const char* kind, std::optional<int> chosen,
                  Index count);

}  // namespace tilewave::detail
