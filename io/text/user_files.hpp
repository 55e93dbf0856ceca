#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "tilewave/core/array.hpp"

/// Files that people write in an editor or a spreadsheet: in UTF-8 or UTF-16, with any line ends.
namespace tilewave {

/// A kernel or a matrix, with a row on each line. A line that holds only `/` parts slices.
Array read_array(const std::filesystem::path& path);

/// A row of a list of inputs.
struct ListedInput {
  std::filesystem::path path;
  std::optional<double> mpp;
  std::filesystem::path roi;
  std::filesystem::path labels;
  std::vector<std::pair<std::string, std::string>> columns;  ///< The user's own, by their names.
  Index line = 0;
  std::string fault;  ///< If the row cannot be used: the cause and the remedy.
};

/// A path on each line, or a table with a column such as `path` or `filename`. A relative path is
/// looked for beside the list, and else from the current directory.
std::vector<ListedInput> read_list(const std::filesystem::path& list);
/// Only its paths. Throws an `Error` for a row that has none.
std::vector<std::filesystem::path> read_paths(const std::filesystem::path& list);

}  // namespace tilewave
