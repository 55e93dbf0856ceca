#include "cli/quantities.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>
#include <sstream>

#include "tilewave/core/error.hpp"
#include "tilewave/graph/argument.hpp"

namespace tilewave::cli {
namespace {

std::string compact_lower_case(const std::string& text) {
  std::string result;
  for (const unsigned char letter : text) {
    if (letter != ' ') result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

/// Removes the number from the start of `text`. Returns 0 if there is none.
template <class Number>
Number take_number(std::string& text) {
  Number number = 0;
  text.erase(0, std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
  return number;
}

}  // namespace

Index parse_memory(const std::string& text) {
  std::map<std::string, double> in_mebibytes{{"b", 0x1p-20}};
  for (double size = 0x1p-10; const std::string unit : {"k", "m", "g", "t"}) {
    for (const char* ending : {"", "b", "ib"}) in_mebibytes[unit + ending] = size;
    size *= 1024;
  }
  std::string amount = Argument(text).number() ? text + 'b' : text;
  bool is_read = true;
  try {
    is_read = CLI::AsNumberWithUnit(in_mebibytes)(amount).empty();
  } catch (const CLI::ValidationError&) {
    is_read = false;  // Its message does not name the option.
  }
  const double mebibytes = is_read ? Argument(amount).number().value_or(0) : 0;
  if (mebibytes >= 1 && mebibytes < 0x1p40) return std::llround(mebibytes) << 20;
  throw UsageError(
      fmt::format("--memory: give an amount of at least 1M, such as 512M or 2G, not '{}'", text));
}

Size parse_size(const std::string& text) {
  std::string rest = compact_lower_case(text);
  Size size{take_number<Index>(rest)};
  if (rest.starts_with('x')) size.height = take_number<Index>(rest.erase(0, 1));
  if (rest.empty() && size.width > 0 && size.height > 0) return size;
  throw UsageError(
      fmt::format("--size: give a width and a height, such as 8000x6000, not '{}'", text));
}

std::string format_duration(double seconds) {
  const auto whole = static_cast<Index>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

std::vector<double> parse_speeds(const std::string& list) {
  std::vector<double> speeds;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    std::erase(item, ' ');
    speeds.push_back(Argument(item).number().value_or(0));
    if (speeds.back() >= 1e-6 && speeds.back() <= 1e6) continue;
    throw UsageError(
        fmt::format("--speeds must be numbers above 0, such as 1,1,4, not '{}'", list));
  }
  return speeds;
}

}  // namespace tilewave::cli
