#include "tilewave/workflows/cores/per_core.hpp"

#include <numbers>

#include "tilewave/graph/dag.hpp"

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
  NodeData node = NodeAccess::data(nuclei);
  auto& measure = std::get<Measure>(node.action);
  const std::size_t own = measure.columns.size();
  measure.columns.insert(measure.columns.end(), {"core", "core_row", "core_column"});
  measure.cpu = [=, inner = measure.cpu](Object object, std::span<const ConstView> images,
                                         std::span<double> row, Scratch& scratch) {
    inner(object, images, row.first(own), scratch);
    add_core(*shared, row);
  };
  if (measure.cuda) {
    measure.cuda = [=, inner = measure.cuda](std::span<const Object> objects,
                                             std::span<const ConstView> images,
                                             std::span<double> rows, Gpu& gpu) {
      std::vector<double> narrow(objects.size() * own);
      inner(objects, images, narrow, gpu);
      for (std::size_t index = 0; index < objects.size(); ++index) {
        const std::span<double> row =
            rows.subspan(index * (own + added_columns), own + added_columns);
        std::copy_n(&narrow[index * own], own, row.begin());
        add_core(*shared, row);
      }
    };
  }
  return Table(NodeAccess::add(NodeAccess::dag(nuclei), std::move(node), NodeAccess::inputs(nuclei),
                               shared));
}

}  // namespace tilewave::detail
