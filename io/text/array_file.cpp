#include <fmt/core.h>

#include <boost/algorithm/string.hpp>

#include "tilewave/core/error.hpp"
#include "tilewave/io/text/number_style.hpp"
#include "tilewave/io/text/sheet.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/io/text/user_files.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using namespace detail;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool has_inner(char letter, const std::vector<SheetRow>& lines) {
  return std::any_of(lines.begin(), lines.end(), [&](const SheetRow& line) {
    return line.cells[0].find(letter) < line.cells[0].size() - 1;
  });
}

/// A comma between digits is a decimal one, if something else parts the numbers.
char separator_in(std::string_view text, const std::vector<SheetRow>& lines) {
  if (text.find(';') != text.npos) return ';';
  const char spaces = text.find('\t') != text.npos ? '\t' : no_separator;
  for (std::size_t at = text.find(','); at != text.npos; at = text.find(',', at + 1)) {
    if (at == 0 || at + 1 == text.size() || !is_digit(text[at - 1]) || !is_digit(text[at + 1]))
      return ',';
  }
  const bool has_spaces = has_inner(' ', lines) || has_inner('\t', lines);
  return has_spaces || text.find(',') == text.npos ? spaces : ',';
}

/// Blank lines stay in their places, so that the others keep their numbers.
std::string without_comments(const std::string& text) {
  std::vector<std::string> lines;
  boost::split(lines, text, [](char letter) { return letter == '\n'; });
  for (std::string& line : lines) {
    if (is_comment(trimmed(line))) line.clear();
  }
  const bool has_cells = text.find_first_of(",;\t") != std::string::npos;
  return boost::replace_all_copy(boost::join(lines, "\n"), "\u00a0", has_cells ? "\u00a0" : " ");
}

bool parts_slices(const SheetRow& row) { return row.cells.back() == "/"; }

/// Leaves the numbers of each row as its cells.
void split_cells(std::vector<SheetRow>& rows) {
  // A block need not begin in a spreadsheet's first column.
  std::size_t margin = SIZE_MAX;
  for (const SheetRow& row : rows) {
    std::size_t first = 0;
    while (row.cells[first].empty()) ++first;
    if (!parts_slices(row)) margin = std::min(margin, first);
  }
  for (SheetRow& row : rows) {
    if (parts_slices(row)) continue;
    std::vector<std::string> numbers;
    for (std::size_t column = margin; column < row.cells.size(); ++column) {
      if (row.cells[column].empty())
        throw UsageError(
            fmt::format("line {} has an empty cell, where a 0 may be meant", row.line));
      std::vector<std::string> words;
      boost::split(
          words, row.cells[column], [](char letter) { return letter == ' ' || letter == '\t'; },
          boost::token_compress_on);
      numbers.insert(numbers.end(), words.begin(), words.end());
    }
    row.cells = std::move(numbers);
  }
}

/// Such as 0,25 over 0,5 over 0,25.
bool may_be_one_column_of_decimals(const std::vector<SheetRow>& rows) {
  const auto is_fraction = [](const SheetRow& row) {
    return row.cells.size() == 2 && (row.cells[0] == "0" || row.cells[0] == "-0") &&
           row.cells[1].find_first_not_of("0123456789") == std::string::npos;
  };
  return rows.size() > 1 && std::all_of(rows.begin(), rows.end(), is_fraction);
}

Array as_spreadsheet(const fs::path& path, std::string_view text, char separator) {
  std::vector<SheetRow> rows = rows_of(path, text, separator);
  split_cells(rows);
  if (separator == ',' && may_be_one_column_of_decimals(rows))
    throw UsageError("its commas are ambiguous, since they may part numbers or mark decimals");
  NumberStyle style(separator);
  for (const SheetRow& row : rows) {
    for (const std::string& cell : row.cells) style.note(cell);
  }
  std::string plain;
  for (const SheetRow& row : rows) {
    try {
      for (const std::string& cell : row.cells)
        plain += cell == "/" ? cell : fmt::format("{} ", style.read(cell));
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("on line {}, {}", row.line, error.what()));
    }
    plain += '\n';
  }
  return Array::parse(plain);
}

std::optional<Array> attempt(const std::function<Array()>& parse) {
  try {
    return parse();
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

/// Semicolons part a spreadsheet's cells, but the rows of an array as the command line takes it.
Array array_in(const fs::path& path) {
  std::string text = without_comments(read_text(path));
  if (const auto stated = take_stated_separator(text)) return as_spreadsheet(path, text, *stated);
  const std::vector<SheetRow> lines =
      rows_of(path, boost::erase_all_copy(text, "\""), no_separator);
  const char separator = separator_in(text, lines);
  const auto by_cells = [&] { return as_spreadsheet(path, text, separator); };
  const bool may_be_typed =
      separator == ';' ? lines.size() == 1 || !has_inner(';', lines) : has_inner('/', lines);
  const std::optional<Array> typed =
      may_be_typed ? attempt([&] { return Array::parse(text); }) : std::nullopt;
  if (!typed) return by_cells();
  const std::optional<Array> saved = attempt(by_cells);
  if (!saved || saved->size() == typed->size()) return *typed;
  if (typed->size().width == 1) return *saved;
  throw UsageError("its semicolons may part rows or numbers");
}

}  // namespace

Array read_array(const fs::path& path) {
  try {
    return array_in(path);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}; write a row on each line, with spaces between numbers",
                                 path.string(), error.what()));
  }
}

}  // namespace tilewave
