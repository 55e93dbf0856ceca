#include "tilewave/workflows/cores/per_core.hpp"

#include <numbers>

#include "tilewave/graph/tables.hpp"

namespace tilewave::detail {
namespace {

void add_core(const std::vector<Core>& cores, PerAxis at, std::span<double> added) {
  const auto remoteness = [&](const Core& core) {
    return (std::pow(core.x - at.x, 2) + std::pow(core.y - at.y, 2)) / (core.radius * core.radius);
  };
  const auto nearest =
      std::min_element(cores.begin(), cores.end(),
                       [&](const Core& a, const Core& b) { return remoteness(a) < remoteness(b); });
  added[0] = static_cast<double>(nearest - cores.begin() + 1);
  added[1] = nearest->row;
  added[2] = nearest->column;
}

}  // namespace

Polygon outline_of(const Core& core) {
  constexpr int corners = 256;
  Polygon polygon(1);
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / corners;
    polygon[0].push_back(
        {core.x + core.radius * std::cos(angle), core.y + core.radius * std::sin(angle)});
  }
  return polygon;
}

Table with_cores(const Table& nuclei, const std::vector<Core>& cores) {
  Columns columns;
  for (const char* name : {"core", "core_row", "core_column"})
    columns.emplace_back(name, "", ColumnType::integer);
  const Index x = nuclei.column_info().place_of("x");
  return with_columns(nuclei, columns,
                      [cores, x](std::span<const double> given, std::span<double> added) {
                        add_core(cores, {given[x], given[x + 1]}, added);
                      });
}

}  // namespace tilewave::detail
