#include "tilewave/workflows/cores/per_core.hpp"

#include <numbers>

#include "tilewave/graph/patterns/measure.hpp"

namespace tilewave::detail {
namespace {

constexpr std::size_t added_columns = 3;

/// The row starts with x and y, and ends with room for the core.
void add_core(const std::vector<Core>& cores, std::span<double> row) {
  const auto remoteness = [&](const Core& core) {
    return (std::pow(core.x - row[0], 2) + std::pow(core.y - row[1], 2)) /
           (core.radius * core.radius);
  };
  const auto nearest =
      std::min_element(cores.begin(), cores.end(),
                       [&](const Core& a, const Core& b) { return remoteness(a) < remoteness(b); });
  const std::span<double> added = row.last(added_columns);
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
  const auto shared = std::make_shared<const std::vector<Core>>(cores);
  return with_columns(nuclei, {{"core", "core_row", "core_column"},
                               [shared](Object, std::span<const ConstView>, std::span<double> row,
                                        Scratch&) { add_core(*shared, row); },
                               [shared](std::span<const Object> objects, std::span<const ConstView>,
                                        std::span<double> rows, Gpu&) {
                                 for (std::size_t index = 0; index < objects.size(); ++index) {
                                   const std::size_t columns = rows.size() / objects.size();
                                   add_core(*shared, rows.subspan(index * columns, columns));
                                 }
                               }});
}

}  // namespace tilewave::detail
