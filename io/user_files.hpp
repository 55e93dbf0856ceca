#pragma once

#include <filesystem>
#include <vector>

#include "tilewave/core/array.hpp"

/// Files that people write in an editor or a spreadsheet: in UTF-8 or UTF-16, with any line ends.
namespace tilewave {

/// A kernel or a matrix, with a row on each line. A line that holds only `/` parts slices.
Array read_array(const std::filesystem::path& path);

/// A path on each line, or a table with a column named `path` or `file`. A relative path is looked
/// for beside the list, and else from the current directory.
std::vector<std::filesystem::path> read_paths(const std::filesystem::path& list);

}  // namespace tilewave
