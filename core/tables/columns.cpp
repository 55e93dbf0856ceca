#include "tilewave/core/tables/columns.hpp"

#include <fmt/ranges.h>

#include <set>

#include "tilewave/core/error.hpp"

namespace tilewave {

std::vector<std::string> Columns::names() const {
  std::vector<std::string> all;
  for (const ColumnInfo& column : *this) all.push_back(column.name);
  return all;
}

Index Columns::place_of(const std::string& name) const {
  const auto found =
      std::find_if(begin(), end(), [&](const ColumnInfo& column) { return column.name == name; });
  if (found != end()) return found - begin();
  throw UsageError(
      fmt::format("the table has no column {}, but {}", name, fmt::join(names(), ", ")));
}

void Columns::append(const Columns& more) {
  std::set<std::string> taken;
  for (const ColumnInfo& column : *this) taken.insert(column.name);
  for (ColumnInfo column : more) {
    const std::string stem = column.name;
    for (int number = 2; !taken.insert(column.name).second; ++number)
      column.name = fmt::format("{}_{}", stem, number);
    push_back(std::move(column));
  }
}

std::vector<double> Rows::operator[](const std::string& name) const {
  const Index place = columns.place_of(name);
  std::vector<double> column(size());
  for (Index index = 0; index < size(); ++index) column[index] = row(index)[place];
  return column;
}

}  // namespace tilewave
