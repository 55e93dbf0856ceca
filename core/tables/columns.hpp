#pragma once

#include <span>
#include <string>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// All are held as `double`, in which integers are exact up to 2^53. NaN stands for no value.
enum class ColumnType { real, integer, boolean };

struct ColumnInfo {
  // NOLINTBEGIN(google-explicit-constructor): a name alone is a column of real numbers.
  ColumnInfo(const char* title) : name(title) {}
  ColumnInfo(std::string title, std::string in_unit = "", ColumnType of_type = ColumnType::real)
      : name(std::move(title)), unit(std::move(in_unit)), type(of_type) {}
  // NOLINTEND(google-explicit-constructor)

  std::string name;
  std::string unit;  ///< Such as "um2". Empty for none.
  ColumnType type = ColumnType::real;
};

class Columns : public std::vector<ColumnInfo> {
 public:
  using vector::vector;
  // NOLINTNEXTLINE(google-explicit-constructor): as for one column.
  Columns(const std::vector<std::string>& names) : vector(names.begin(), names.end()) {}

  std::vector<std::string> names() const;
  /// Throws a `UsageError` that lists the names.
  Index place_of(const std::string& name) const;
  /// A name that is taken gets "_2", or a higher number.
  void append(const Columns& more);
};

/// A whole table in memory. Its rows are in the order of their objects' ids.
struct Rows {
  Columns columns;
  std::vector<double> values;  ///< Row after row.

  Index size() const { return columns.empty() ? 0 : std::ssize(values) / std::ssize(columns); }
  std::span<const double> row(Index index) const {
    return std::span(values).subspan(index * columns.size(), columns.size());
  }
  /// A copy of one column.
  std::vector<double> operator[](const std::string& name) const;
};

}  // namespace tilewave
