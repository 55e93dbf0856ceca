#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "tilewave/io/file.hpp"
#include "tilewave/io/save.hpp"
#include "tilewave/io/text.hpp"
#include "tilewave/workflows/cores/cores.hpp"

namespace tilewave {
namespace {

constexpr std::string_view remedy =
    "its first line must name the columns row, column, x, y and radius, and the others give "
    "numbers";

/// A comma within a field is a decimal point.
double number_in(std::string field) {
  std::replace(field.begin(), field.end(), ',', '.');
  double value = NAN;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  return error == std::errc{} && end == field.data() + field.size() ? value : NAN;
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
  const std::string text = detail::read_text(path);
  char separator = ',';
  std::vector<std::string> names;
  std::vector<Core> cores;
  std::set<std::pair<int, int>> places;
  int number = 0;
  for (const std::string_view line : detail::lines_of(text)) {
    ++number;
    if (names.empty()) separator = detail::separator_in(line);
    std::vector<std::string> fields =
        detail::fields_of(detail::lower_case(std::string(line)), separator);
    if (std::all_of(fields.begin(), fields.end(), std::mem_fn(&std::string::empty))) continue;
    if (names.empty()) {
      names = fields;
      continue;
    }
    if (fields.size() > names.size())
      detail::fail_on(path, fmt::format("line {} has more fields than the header", number), remedy);
    fields.resize(names.size());
    const auto value = [&](const char* name, double lowest, bool is_whole = false) {
      const auto column = std::find(names.begin(), names.end(), name);
      if (column == names.end())
        detail::fail_on(path, fmt::format("it has no column {}", name), remedy);
      const double found = number_in(fields[column - names.begin()]);
      if (!(found >= lowest && found <= 1e9) || (is_whole && found != std::floor(found))) {
        detail::fail_on(path, fmt::format("line {} has no usable {}", number, name), remedy);
      }
      return found;
    };
    cores.push_back({static_cast<int>(value("row", 0, true)),
                     static_cast<int>(value("column", 0, true)), value("x", -1e9), value("y", -1e9),
                     value("radius", 0.5)});
    if (!places.emplace(cores.back().row, cores.back().column).second) {
      detail::fail_on(path, fmt::format("line {} repeats the row and column of another", number),
                      remedy);
    }
  }
  if (cores.empty()) detail::fail_on(path, "it lists no core", remedy);
  return cores;
}

}  // namespace tilewave
