#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

/// Tables as spreadsheets save them, and as people type them.
namespace tilewave {

struct SheetRow {
  Index line = 0;                  ///< Where it begins in the file, from 1.
  std::vector<std::string> cells;  ///< Trimmed. The last is not empty.

  /// Empty beyond the row's end.
  std::string_view cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view();
  }
};

/// A spreadsheet's errors, such as #N/A, begin with that sign too.
inline bool is_comment(std::string_view line) { return line.starts_with("# "); }

/// For text whose lines are not to be cut.
constexpr char no_separator = '\0';

/// The separator that a first line such as `sep=;` states. That line is then left blank.
std::optional<char> take_stated_separator(std::string& text);

/// The rows that hold anything. Throws an `Error` if a quotation mark would swallow lines.
std::vector<SheetRow> rows_of(const std::filesystem::path& path, std::string_view text,
                              char separator);

struct Sheet {
  SheetRow header;
  std::vector<SheetRow> rows;
  char separator = ',';

  /// The column of that `column_key`. Throws an `Error` if there are two.
  std::optional<std::size_t> column(std::string_view key, const std::filesystem::path& path) const;
};

/// A column's name in lower case, without spaces, underscores or hyphens.
std::string column_key(std::string_view name);

/// The table below the first row that `is_header` accepts. What stands above that is a title.
std::optional<Sheet> find_sheet(const std::filesystem::path& path, std::string text,
                                const std::function<bool(const SheetRow&)>& is_header);

}  // namespace tilewave
