#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "tilewave/core/pixels/view.hpp"

/// For what is already in memory. Each file appears whole, or not at all.
namespace tilewave {

void save_text(const std::filesystem::path& path, std::string_view text);

/// Writes PNG or JPEG, as the extension says. Binary pixels become 0 and 255.
void save_picture(const std::filesystem::path& path, const ConstView& pixels);

/// The bytes that such a file would have.
std::vector<std::byte> encode_picture(const std::filesystem::path& path, const ConstView& pixels);

/// "nuclei-0002.geojson.gz" for the second part of "nuclei.geojson.gz".
std::filesystem::path path_of_part(const std::filesystem::path& path, Index number);

/// Throws the `Error` that writing there would, so that long work need not be done in vain.
void check_writable(const std::filesystem::path& path);

}  // namespace tilewave
