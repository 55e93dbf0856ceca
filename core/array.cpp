#include "tilewave/core/array.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>

#include "tilewave/core/error.hpp"

namespace tilewave {
namespace {

constexpr std::size_t most_numbers = 1 << 22;

/// Without the blank ones.
std::vector<std::string_view> parts_of(std::string_view text, const char* separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    if (part.find_first_not_of(" \t\r\n") != std::string_view::npos) parts.push_back(part);
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return parts;
}

/// Text that is pasted from a document brings these along.
std::string without_typography(std::string_view pasted) {
  std::string text(pasted);
  boost::replace_all(text, "\ufeff", "");
  boost::replace_all(text, "\u00a0", " ");
  boost::replace_all(text, "\u2212", "-");
  return text;
}

double number_in(std::string_view text) {
  double number = 0;
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const auto [end, error] = std::from_chars(text.begin() + (has_plus ? 1 : 0), text.end(), number);
  if (error != std::errc{} || end != text.end()) {
    throw UsageError(fmt::format("'{}' is not a number", text.substr(0, 40)));
  }
  return number;
}

/// Typed numbers are parted by commas or by spaces. Both at once are likely decimal commas.
void check_separators(std::string_view row) {
  const auto cells = parts_of(row, ",");
  const std::string_view filled = row.substr(0, row.find_last_not_of(", \t") + 1);
  if (std::count(filled.begin(), filled.end(), ',') >= std::max<Index>(1, std::ssize(cells)))
    throw UsageError(
        fmt::format("'{}' has an empty cell, where a 0 may be meant", row.substr(0, 40)));
  if (cells.size() > 1 && cells.size() < parts_of(row, ", \t").size())
    throw UsageError(
        fmt::format("'{}' is ambiguous, since its commas may mark decimals", row.substr(0, 40)));
}

void agree(Index& length, std::size_t found, const char* of_what) {
  if (length != 0 && length != static_cast<Index>(found)) {
    throw UsageError(fmt::format("the {} differ in length: {} and {}", of_what, length, found));
  }
  length = static_cast<Index>(found);
}

Array joined(std::initializer_list<std::initializer_list<double>> rows) {
  Index width = 0;
  std::vector<double> values;
  for (const auto& row : rows) {
    agree(width, row.size(), "rows");
    values.insert(values.end(), row);
  }
  return {Size{width, std::ssize(rows)}, values};
}

}  // namespace

Array::Array(Size size, std::vector<double> values) : size_(size), values_(std::move(values)) {
  if (values_.empty()) throw UsageError("an array needs at least one number");
  if (values_.size() > most_numbers) {
    throw UsageError(
        fmt::format("{} numbers exceed an array's limit of {}", values_.size(), most_numbers));
  }
  if (Box::of(size).empty() || size.pixels() != std::ssize(values_)) {
    throw UsageError(fmt::format("{} numbers do not fill {}", values_.size(), to_string(size)));
  }
}

Array::Array(const std::vector<double>& row) : Array(Size{std::ssize(row), 1}, row) {}

Array::Array(std::initializer_list<std::initializer_list<double>> rows) : Array(joined(rows)) {}

Array Array::parse(std::string_view text) {
  const std::string plain = without_typography(text);
  const auto slices = parts_of(plain, "/");
  Size size{0, 0, std::ssize(slices)};
  std::vector<double> values;
  for (const std::string_view slice : slices) {
    const auto rows = parts_of(slice, ";\r\n");
    agree(size.height, rows.size(), "slices");
    for (const std::string_view row : rows) {
      check_separators(row);
      const auto numbers = parts_of(row, ", \t");
      agree(size.width, numbers.size(), "rows");
      for (const std::string_view number : numbers) values.push_back(number_in(number));
    }
  }
  return {size, values};
}

std::string Array::text() const {
  std::string text;
  for (Index place = 0; place < size_.pixels(); ++place) {
    const char* row_end = place % (size_.width * size_.height) == 0 ? "/" : ";";
    if (place > 0) text += place % size_.width == 0 ? row_end : ",";
    text += fmt::format("{}", values_[place]);
  }
  return text;
}

}  // namespace tilewave
