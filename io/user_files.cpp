#include "tilewave/io/user_files.hpp"

#include <fmt/core.h>

#include <optional>

#include "tilewave/core/error.hpp"
#include "tilewave/io/file.hpp"
#include "tilewave/io/text.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using namespace detail;

std::vector<std::string_view> filled_lines(std::string_view text) {
  std::vector<std::string_view> lines = lines_of(text);
  std::erase_if(lines, [](std::string_view line) {
    return trimmed(line).find_first_not_of(",; \t") == std::string_view::npos;
  });
  return lines;
}

/// Spreadsheets that write a decimal comma part their cells by semicolons or tabs, or quote them.
char separator_of_cells(std::string_view text) {
  if (text.find(';') != std::string_view::npos) return ';';
  const bool has_lone_commas =
      text.find(",\t") != std::string_view::npos || text.find(", ") != std::string_view::npos;
  const auto has_inner_tab = [](std::string_view line) {
    return trimmed(line).find('\t') != std::string_view::npos;
  };
  const std::vector<std::string_view> lines = lines_of(text);
  return !has_lone_commas && std::any_of(lines.begin(), lines.end(), has_inner_tab) ? '\t' : ',';
}

Array as_spreadsheet(std::string_view text) {
  const char separator = separator_of_cells(text);
  std::string plain;
  for (const std::string_view line : filled_lines(text)) {
    for (std::string cell : fields_of(line, separator)) {
      std::replace(cell.begin(), cell.end(), ',', '.');
      plain += cell + ' ';
    }
    plain += '\n';
  }
  return Array::parse(plain);
}

template <class Parse>
std::optional<Array> attempt(Parse parse, std::string_view text) {
  try {
    return parse(text);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

/// Semicolons part a spreadsheet's cells, but the rows of an array as the command line takes it.
Array array_in(std::string_view text) {
  const std::vector<std::string_view> lines = filled_lines(text);
  const auto has_inner_semicolon = [](std::string_view line) {
    return trimmed(line).find(';') < trimmed(line).size() - 1;
  };
  const bool has_cells =
      lines.size() > 1 && std::any_of(lines.begin(), lines.end(), has_inner_semicolon);
  if (has_cells || text.find(';') == std::string_view::npos) return as_spreadsheet(text);
  const std::optional<Array> by_rows = attempt(Array::parse, text);
  if (!by_rows) return as_spreadsheet(text);
  const std::optional<Array> by_cells = attempt(as_spreadsheet, text);
  if (!by_cells || by_cells->size() == by_rows->size()) return *by_rows;
  if (by_rows->size().width == 1) return *by_cells;
  throw UsageError("its semicolons may part rows or numbers");
}

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

fs::path located(std::string_view name, const fs::path& list) {
  const fs::path beside = list.parent_path() / name;
  return is_there(beside) ? beside : fs::path(name);
}

}  // namespace

Array read_array(const fs::path& path) {
  try {
    return array_in(read_text(path));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}; write a row on each line, with spaces between numbers",
                                 path.string(), error.what()));
  }
}

std::vector<fs::path> read_paths(const fs::path& list) {
  const std::string text = read_text(list);
  const std::vector<std::string_view> lines = filled_lines(text);
  const std::string header = lower_case(std::string(lines.empty() ? "" : lines[0]));
  const char separator = separator_in(header);
  const std::vector<std::string> names = fields_of(header, separator);
  auto column = std::find(names.begin(), names.end(), "path");
  if (column == names.end()) column = std::find(names.begin(), names.end(), "file");
  const bool is_table = column != names.end();

  std::vector<fs::path> paths;
  for (std::size_t line = is_table ? 1 : 0; line < lines.size(); ++line) {
    // A name may hold commas and quotes, or begin as a comment does.
    if (const fs::path whole = located(trimmed(lines[line]), list); !is_table && is_there(whole)) {
      paths.push_back(whole);
      continue;
    }
    std::vector<std::string> fields = fields_of(lines[line], is_table ? separator : '\n');
    fields.resize(std::max(fields.size(), names.size()));
    const std::string& name = fields[is_table ? column - names.begin() : 0];
    if (!name.empty() && (is_table || name[0] != '#')) paths.push_back(located(name, list));
  }
  if (paths.empty()) fail_on(list, "the list names no file", "give a path on each line");
  return paths;
}

}  // namespace tilewave
