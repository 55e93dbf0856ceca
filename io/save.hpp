#pragma once

#include <filesystem>
#include <string_view>

#include "tilewave/core/view.hpp"

/// For what is already in memory. Each file appears whole, or not at all.
namespace tilewave {

void save_text(const std::filesystem::path& path, std::string_view text);

/// Writes PNG or JPEG, as the extension says. Binary pixels become 0 and 255.
void save_picture(const std::filesystem::path& path, const ConstView& pixels);

/// Throws the `Error` that writing there would, so that long work need not be done in vain.
void check_writable(const std::filesystem::path& path);

}  // namespace tilewave
