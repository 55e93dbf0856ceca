#include "cli/quantities.hpp"

#include <fmt/core.h>

#include <sstream>

#include "tilewave/graph/operation.hpp"

#include <charconv>
#include <cmath>

#include "tilewave/core/error.hpp"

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
  std::string unit = compact_lower_case(text);
  auto bytes = take_number<double>(unit);
  const std::size_t power =
      unit.empty() ? std::string::npos : std::string_view("kmgt").find(unit[0]);
  if (power != std::string::npos) {
    bytes = std::ldexp(bytes, 10 * (static_cast<int>(power) + 1));
    unit.erase(0, unit.ends_with("ib") ? 2 : 1);
  }
  if ((unit.empty() || unit == "b") && bytes >= 0x1p20 && bytes < 0x1p60)
    return static_cast<Index>(bytes);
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

Box parse_region(const std::string& text) {
  std::vector<Index> numbers;
  std::istringstream items(compact_lower_case(text) + ',');
  for (std::string item; std::getline(items, item, ',');) {
    const bool is_digits = !item.empty() && item.size() < 10 &&
                           item.find_first_not_of("0123456789") == std::string::npos;
    numbers.push_back(is_digits ? take_number<Index>(item) : -1);
  }
  if (numbers.size() == 4 && std::min(numbers[0], numbers[1]) >= 0 &&
      std::min(numbers[2], numbers[3]) > 0)
    return Box::at({numbers[0], numbers[1]}, {numbers[2], numbers[3]});
  throw UsageError(fmt::format(
      "--region: give X,Y,W,H in whole pixels, such as 1000,2000,512,512, not '{}'", text));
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
