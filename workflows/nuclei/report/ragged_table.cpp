#include "tilewave/workflows/nuclei/report/ragged_table.hpp"

#include <fmt/core.h>

#include "tilewave/io/csv/csv.hpp"

namespace tilewave::detail {

std::string field_of(const Json& value) {
  if (value.is_string()) return csv_field(value);
  const bool is_finite = value.is_number() && std::isfinite(value.get<double>());
  return is_finite ? fmt::format("{:.12g}", value.get<double>()) : "";
}

CsvRow fields_of(const Json& object) {
  CsvRow row;
  for (const auto& [name, value] : object.items()) row.emplace_back(name, field_of(value));
  return row;
}

void RaggedTable::add_row(const CsvRow& fields) {
  auto next = columns_.begin();
  for (const auto& [name, field] : fields) {
    const auto [place, is_new] = places_.try_emplace(name);
    if (is_new) place->second = columns_.insert(next, {name});
    place->second->fields.resize(rows_);
    place->second->fields.push_back(field);
    next = std::next(place->second);
  }
  ++rows_;
}

std::string RaggedTable::text() const {
  std::string text;
  const auto end_of = [&](const Column& column) {
    return &column != &columns_.back() ? ',' : '\n';
  };
  for (const Column& column : columns_) text += csv_field(column.name) + end_of(column);
  for (std::size_t row = 0; row < rows_; ++row) {
    for (const Column& column : columns_) {
      if (row < column.fields.size()) text += column.fields[row];
      text += end_of(column);
    }
  }
  return text;
}

}  // namespace tilewave::detail
