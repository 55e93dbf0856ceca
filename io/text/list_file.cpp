#include <fmt/core.h>

#include <array>
#include <boost/algorithm/string.hpp>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/text/number_style.hpp"
#include "tilewave/io/text/sheet.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/io/text/user_files.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using namespace detail;

/// The first of these that a table has is taken.
constexpr std::array path_keys{"path",      "filepath",  "file",  "filename",
                               "slidepath", "imagepath", "slide", "image"};
constexpr std::string_view not_utf8 = "is not in UTF-8; save the list as CSV UTF-8";

/// Empty if there is no such file.
fs::path existing(std::string_view name, const fs::path& list) {
  // Windows has its own slashes, and macOS writes an accent apart from its letter.
  for (const std::string& spelling :
       {std::string(name), boost::replace_all_copy(std::string(name), "\\", "/"),
        with_accents(name, Accents::composed), with_accents(name, Accents::apart)}) {
    for (const fs::path& path : {list.parent_path() / spelling, fs::path(spelling)}) {
      std::error_code ignored;
      if (!name.empty() && exists(path, ignored)) return path;
    }
  }
  return {};
}

fs::path located(std::string_view name, const fs::path& list) {
  const fs::path found = existing(name, list);
  return found.empty() ? fs::path(name) : found;
}

ListedInput input_at(std::string_view name, Index line, const fs::path& list) {
  ListedInput input{.path = located(name, list), .line = line};
  if (name.empty()) {
    input.fault = "has no path; give one, or remove the row";
  } else if (existing(name, list).empty()) {
    input.fault = has_lost_letters(name)
                      ? not_utf8
                      : "names no such file; correct it, or begin a comment with #";
  }
  return input;
}

std::optional<std::size_t> column_of_paths(const Sheet& sheet, const fs::path& list) {
  for (const char* key : path_keys) {
    if (const auto column = sheet.column(key, list)) return column;
  }
  return std::nullopt;
}

void read_mpp(std::string_view cell, const NumberStyle& style, ListedInput& input) {
  try {
    const std::string size = lower_case(cell);
    if (!size.empty() && size != "na" && size != "nan") input.mpp = style.read(size);
    if (input.mpp && !(*input.mpp > 0 && *input.mpp < 1e6)) throw UsageError("it is not above 0");
  } catch (const UsageError& error) {
    input.fault = fmt::format("has no usable mpp: {}; give micrometres per pixel", error.what());
  }
}

void keep_own_columns(const Sheet& sheet, const SheetRow& row,
                      std::span<const std::optional<std::size_t>> known, ListedInput& input) {
  for (std::size_t column = 0; column < sheet.header.cells.size(); ++column) {
    const std::string& title = sheet.header.cells[column];
    if (std::count(known.begin(), known.end(), column) > 0 || title.empty()) continue;
    input.columns.emplace_back(title, row.cell(column));
    if (has_lost_letters(title) || has_lost_letters(row.cell(column))) input.fault = not_utf8;
  }
}

std::vector<ListedInput> inputs_in(const Sheet& sheet, const fs::path& list) {
  const std::optional<std::size_t> paths = column_of_paths(sheet, list);
  const std::optional<std::size_t> sizes = sheet.column("mpp", list);
  const std::optional<std::size_t> regions = sheet.column("roi", list);
  const std::optional<std::size_t> labels = sheet.column("labels", list);
  const std::array known{paths, sizes, regions, labels};
  NumberStyle style(sheet.separator);
  for (const SheetRow& row : sheet.rows) style.note(sizes ? row.cell(*sizes) : "");

  std::vector<ListedInput> inputs;
  for (const SheetRow& row : sheet.rows) {
    const std::string_view name = row.cell(*paths);
    if (is_comment(row.cells[0]) && row.cells.size() == 1 && existing(name, list).empty()) continue;
    ListedInput& input = inputs.emplace_back(input_at(name, row.line, list));
    keep_own_columns(sheet, row, known, input);
    if (regions && !row.cell(*regions).empty()) input.roi = located(row.cell(*regions), list);
    if (labels && !row.cell(*labels).empty()) input.labels = located(row.cell(*labels), list);
    if (sizes) read_mpp(row.cell(*sizes), style, input);
    if (row.cells.size() > sheet.header.cells.size())
      input.fault = "has more cells than the header; put quotes around a cell that holds a comma";
  }
  return inputs;
}

/// A name may hold commas and quotes, or begin as a comment does.
std::vector<ListedInput> inputs_on_lines(std::string text, const fs::path& list) {
  take_stated_separator(text);
  std::vector<std::string> lines;
  boost::split(lines, text, [](char letter) { return letter == '\n'; });
  std::vector<ListedInput> inputs;
  for (Index line = 1; line <= std::ssize(lines); ++line) {
    std::string name(trimmed(lines[line - 1]));
    if (existing(name, list).empty()) {
      if (name.starts_with('#')) continue;
      name = trimmed(boost::trim_copy_if(name, boost::is_any_of(",; \t")));
      if (name.empty()) continue;
      if (name.size() > 2 && name.starts_with('"') && name.ends_with('"')) {
        for (const SheetRow& row : rows_of(list, name, no_separator)) name = row.cells[0];
      }
    }
    ListedInput& input = inputs.emplace_back(input_at(name, line, list));
    if (!input.fault.empty() && name.find_first_of(",;\t") != std::string::npos)
      input.fault = "names no such file; a table needs a header with a column named path";
  }
  return inputs;
}

}  // namespace

std::vector<ListedInput> read_list(const fs::path& list) {
  const std::string text = read_text(list);
  // Below a file's name, a word such as "slide" heads nothing.
  bool has_named_a_file = false;
  const auto is_header = [&](const SheetRow& row) {
    const auto names_paths = [](const std::string& cell) {
      return std::find(path_keys.begin(), path_keys.end(), column_key(cell)) != path_keys.end();
    };
    const bool is_named = std::any_of(row.cells.begin(), row.cells.end(), names_paths);
    if (row.cells.size() > 1) return is_named && !has_named_a_file;
    has_named_a_file = has_named_a_file || !existing(row.cells[0], list).empty();
    return is_named && !has_named_a_file;
  };
  const std::optional<Sheet> sheet = find_sheet(list, text, is_header);
  std::vector<ListedInput> inputs = sheet ? inputs_in(*sheet, list) : inputs_on_lines(text, list);
  if (inputs.empty()) fail_on(list, "the list names no file", "give a path on each line");
  for (ListedInput& input : inputs) {
    if (!input.fault.empty())
      input.fault = fmt::format("line {} of {} {}", input.line, list.string(), input.fault);
  }
  return inputs;
}

std::vector<fs::path> read_paths(const fs::path& list) {
  std::vector<fs::path> paths;
  for (const ListedInput& input : read_list(list)) {
    if (input.path.empty()) throw Error(input.fault);
    paths.push_back(input.path);
  }
  return paths;
}

}  // namespace tilewave
