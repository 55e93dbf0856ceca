#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "tilewave/io/file.hpp"
#include "tilewave/io/save.hpp"
#include "tilewave/workflows/cores/cores.hpp"

namespace tilewave {
namespace {

constexpr std::string_view remedy =
    "its first line must name the columns row, column, x, y and radius, and the others give "
    "numbers";

/// In lower case, and without the quotes and spaces that a spreadsheet or R may have added. Where
/// semicolons part the fields, a comma is a decimal point.
std::vector<std::string> fields_of(const std::string& line, char separator) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (letter == separator && !is_quoted) {
      fields.emplace_back();
    } else if (letter == ',' && separator == ';') {
      fields.back() += '.';
    } else if (letter != ' ' && letter != '\r') {
      fields.back() += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  return fields;
}

char separator_in(const std::string& header) {
  char best = ',';
  for (const char other : {';', '\t'}) {
    if (fields_of(header, other).size() > fields_of(header, best).size()) best = other;
  }
  return best;
}

double number_in(const std::string& field) {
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
  const std::vector<std::byte> bytes = detail::InputFile(path).read_all();
  std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::istringstream lines{std::string(text)};
  std::string line;
  std::getline(lines, line);
  const char separator = separator_in(line);
  const std::vector<std::string> names = fields_of(line, separator);
  std::vector<Core> cores;
  std::set<std::pair<int, int>> places;
  for (int number = 2; std::getline(lines, line); ++number) {
    std::vector<std::string> fields = fields_of(line, separator);
    if (std::all_of(fields.begin(), fields.end(), std::mem_fn(&std::string::empty))) continue;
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
