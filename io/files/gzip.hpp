#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tilewave::detail {

bool is_gzip_path(const std::filesystem::path& path);

/// One member of a gzip file.
std::string gzip(std::string_view text);

}  // namespace tilewave::detail
