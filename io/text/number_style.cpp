#include "tilewave/io/text/number_style.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <optional>

#include "tilewave/core/error.hpp"

namespace tilewave {
namespace {

/// Whether it is like "-12,345,678".
bool is_grouped_by(char mark, std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text[0] == '0') return false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool fits =
        (text.size() - at) % 4 == 0 ? text[at] == mark : text[at] >= '0' && text[at] <= '9';
    if (!fits) return false;
  }
  return true;
}

std::string without_typography(std::string_view cell) {
  std::string text(cell.starts_with('+') && !cell.starts_with("+-") ? cell.substr(1) : cell);
  if (text.find_first_not_of("0123456789.,-") == std::string::npos) return text;
  boost::replace_all(text, "\u2212", "-");
  for (const char* space : {"\u00a0", "\u202f", "'", "\u2019"})
    boost::replace_all(text, space, " ");
  return text;
}

/// The number, if `mark` is its decimal one.
std::optional<double> value_with(char mark, std::string text) {
  const std::string whole = text.substr(0, text.find(mark));
  for (const char group : {mark == '.' ? ',' : '.', ' '}) {
    if (is_grouped_by(group, whole))
      text.replace(0, whole.size(), boost::erase_all_copy(whole, std::string(1, group)));
  }
  if (mark == ',' && text.find('.') != std::string::npos) return std::nullopt;
  std::replace(text.begin(), text.end(), mark, '.');
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

void NumberStyle::note(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return;
  const std::string text = without_typography(cell);
  const bool by_point = value_with('.', text).has_value();
  const bool by_comma = value_with(',', text).has_value();
  has_decimal_points_ = has_decimal_points_ || (by_point && !by_comma);
  has_decimal_commas_ = has_decimal_commas_ || (by_comma && !by_point);
}

bool NumberStyle::is_decimal(char mark, std::string_view cell) const {
  // Spreadsheets that write a decimal comma part their cells by semicolons or tabs.
  if (mark == ',') {
    if (has_decimal_points_ && !has_decimal_commas_ && separator_ != ';') return false;
    if (has_decimal_commas_ && !has_decimal_points_ && separator_ != ',') return true;
  } else {
    if (!has_decimal_commas_ && (has_decimal_points_ || separator_ != ';')) return true;
    if (has_decimal_commas_ && !has_decimal_points_ && separator_ == ';') return false;
  }
  throw UsageError(fmt::format(
      "'{}' is ambiguous, since its {} may mark thousands or decimals (write it without "
      "the mark, or add a 0 to the decimals)",
      cell, mark == ',' ? "comma" : "point"));
}

double NumberStyle::read(std::string_view cell) const {
  const std::string text = without_typography(cell);
  const std::optional<double> by_point = value_with('.', text);
  const bool has_comma = text.find(',') != std::string::npos;
  if (by_point && !has_comma && text.find('.') == std::string::npos) return *by_point;
  const std::optional<double> by_comma = value_with(',', text);
  if (by_point && by_comma)
    return is_decimal(has_comma ? ',' : '.', cell) == has_comma ? *by_comma : *by_point;
  if (by_point || by_comma) return by_point ? *by_point : *by_comma;
  throw UsageError(fmt::format("'{}' is not a number", cell.substr(0, 40)));
}

}  // namespace tilewave
