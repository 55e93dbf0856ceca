#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/save.hpp"
#include "tilewave/io/text/number_style.hpp"
#include "tilewave/io/text/sheet.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/workflows/cores/cores.hpp"

namespace tilewave {
namespace {

constexpr std::array keys{"row", "column", "x", "y", "radius"};
constexpr std::string_view remedy =
    "a header must name the columns row, column, x, y and radius, and the lines below give numbers";

bool is_header(const SheetRow& row) {
  return 2 < std::count_if(row.cells.begin(), row.cells.end(), [](const std::string& cell) {
           return std::find(keys.begin(), keys.end(), column_key(cell)) != keys.end();
         });
}

}  // namespace

void save_cores(const std::filesystem::path& path, const std::vector<Core>& cores) {
  std::string text = "row,column,x,y,radius\n";
  for (const Core& core : cores)
    text += fmt::format("{},{},{:.1f},{:.1f},{:.1f}\n", core.row, core.column, core.x, core.y,
                        core.radius);
  save_text(path, text);
}

std::vector<Core> read_cores(const std::filesystem::path& path) {
  const std::optional<Sheet> sheet = find_sheet(path, read_text(path), is_header);
  if (!sheet) fail_on(path, "it has no header", remedy);
  std::array<std::size_t, keys.size()> columns{};
  NumberStyle style(sheet->separator);
  for (std::size_t key = 0; key < keys.size(); ++key) {
    const std::optional<std::size_t> column = sheet->column(keys.at(key), path);
    if (!column) fail_on(path, fmt::format("it has no column {}", keys.at(key)), remedy);
    columns.at(key) = *column;
    for (const SheetRow& row : sheet->rows) style.note(row.cell(*column));
  }

  std::vector<Core> cores;
  std::set<std::pair<int, int>> places;
  for (const SheetRow& row : sheet->rows) {
    if (is_comment(row.cells[0])) continue;
    if (row.cells.size() > sheet->header.cells.size())
      fail_on(path, fmt::format("line {} has more fields than the header", row.line), remedy);
    const auto value = [&](std::size_t key, double lowest, bool is_whole = false) {
      try {
        const double found = style.read(row.cell(columns.at(key)));
        if (found >= lowest && found <= 1e9 && (!is_whole || found == std::floor(found)))
          return found;
        throw UsageError(fmt::format("{} is no {} from {} up", found,
                                     is_whole ? "whole number" : "number", lowest));
      } catch (const UsageError& error) {
        fail_on(path,
                fmt::format("line {} has no usable {}: {}", row.line, keys.at(key), error.what()),
                remedy);
      }
    };
    cores.push_back({static_cast<int>(value(0, 0, true)), static_cast<int>(value(1, 0, true)),
                     value(2, -1e9), value(3, -1e9), value(4, 0.5)});
    if (!places.emplace(cores.back().row, cores.back().column).second)
      fail_on(path, fmt::format("line {} repeats the row and column of another", row.line), remedy);
  }
  if (cores.empty()) fail_on(path, "it lists no core", remedy);
  return cores;
}

}  // namespace tilewave
