#include "tilewave/io/text/sheet.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave {
namespace {

struct Parsed {
  std::vector<SheetRow> rows;
  SheetRow open{1};
  Index line = 1;
  bool is_sound = false;
  std::optional<Index> doubtful;  ///< The line of the first cell that holds a break and a mark.
};

void end_cell(void* start, std::size_t size, void* state) {
  Parsed& parsed = *static_cast<Parsed*>(state);
  const std::string_view text(static_cast<const char*>(start), size);
  const auto breaks = std::count(text.begin(), text.end(), '\n');
  if (breaks > 0 && text.find('"') != text.npos && !parsed.doubtful) parsed.doubtful = parsed.line;
  parsed.line += breaks;
  parsed.open.cells.emplace_back(trimmed(text));
}

void end_row(int /*letter*/, void* state) {
  Parsed& parsed = *static_cast<Parsed*>(state);
  std::vector<std::string>& cells = parsed.open.cells;
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (!cells.empty()) parsed.rows.push_back(std::move(parsed.open));
  parsed.open = {++parsed.line};
}

Parsed parse(std::string_view text, char separator, unsigned char strictness) {
  csv_parser state{};
  csv_init(&state, strictness | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&state, csv_free);
  csv_set_delim(&state, separator);
  csv_set_blk_size(&state, 1 << 16);
  Parsed parsed;
  parsed.is_sound =
      csv_parse(&state, text.data(), text.size(), end_cell, end_row, &parsed) == text.size() &&
      csv_set_opts(&state, CSV_STRICT | CSV_STRICT_FINI) == 0 &&
      csv_fini(&state, end_cell, end_row, &parsed) == 0;
  return parsed;
}

}  // namespace

std::optional<char> take_stated_separator(std::string& text) {
  const std::size_t start = text.starts_with('"') ? 1 : 0;
  if (text.size() < start + 5 || lower_case(text.substr(start, 4)) != "sep=") return std::nullopt;
  const char separator = text[start + 4];
  text.erase(0, text.find('\n'));
  return separator;
}

std::vector<SheetRow> rows_of(const std::filesystem::path& path, std::string_view text,
                              char separator) {
  Parsed strict = parse(text, separator, CSV_STRICT);
  if (strict.is_sound) return std::move(strict.rows);
  // A typed mark, as for inches, is a letter like any other, unless it opens a cell and hides rows.
  Parsed lenient = parse(text, separator, 0);
  if (lenient.doubtful || !lenient.is_sound) {
    fail_on(path,
            fmt::format("a quotation mark on line {} is not closed",
                        lenient.doubtful.value_or(lenient.line)),
            "close it, and double any mark within the cell");
  }
  return std::move(lenient.rows);
}

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return key;
}

std::optional<std::size_t> Sheet::column(std::string_view key,
                                         const std::filesystem::path& path) const {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < header.cells.size(); ++index) {
    if (column_key(header.cells[index]) != key) continue;
    if (found) fail_on(path, fmt::format("it has two columns named {}", key), "rename one of them");
    found = index;
  }
  return found;
}

std::optional<Sheet> find_sheet(const std::filesystem::path& path, std::string text,
                                const std::function<bool(const SheetRow&)>& is_header) {
  const std::optional<char> stated = take_stated_separator(text);
  const std::string separators = stated ? std::string(1, *stated) : ",;\t|";
  // Each line by itself, since a title may hold quotation marks that mean nothing.
  constexpr Index most_title_lines = 100;
  std::optional<Sheet> sheet;
  for (std::size_t start = 0, line = 1; start < text.size() && line <= most_title_lines; ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view candidate = std::string_view(text).substr(start, end - start);
    for (const char separator : separators) {
      const std::vector<SheetRow> rows = parse(candidate, separator, 0).rows;
      if (rows.empty() || !is_header(rows[0])) continue;
      if (!sheet || rows[0].cells.size() > sheet->header.cells.size())
        sheet = {
            rows[0], {}, candidate.find(separator) == candidate.npos ? no_separator : separator};
    }
    if (sheet) {
      text.replace(0, end, line - 1, '\n');
      sheet->rows = rows_of(path, text, sheet->separator);
      // Tables that were joined repeat it.
      std::erase_if(sheet->rows,
                    [&](const SheetRow& row) { return row.cells == sheet->header.cells; });
      return sheet;
    }
    start = end + 1;
  }
  return std::nullopt;
}

}  // namespace tilewave
