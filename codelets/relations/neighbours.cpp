#include <fmt/core.h>

#include "tilewave/codelets/relations/length.hpp"
#include "tilewave/codelets/relations/relations.hpp"

namespace tilewave {
namespace {

using namespace detail;
using Row = NearRows::Row;

constexpr std::size_t coordinates = 3;

const Operation centroids_operation({
    .name = "centroids",
    .inputs = {objects_input()},
    .cost = 0.05,
    .build =
        [](const Call& call) {
          return call.emit(CompareObjects{
              {"centroid x", "centroid y", "centroid z"},
              {},
              [image = call.input(0).info().size](const PlacedObject& object, auto,
                                                  std::span<double> row) {
                std::copy_n(centroid_of(object.runs, image).begin(), coordinates, row.begin());
              }});
        },
    .cpu_only = no_pixels,
    .is_unlisted = true,
});

void describe_neighbours(Row own, std::span<const Row> near, double nearest,
                         std::span<double> row) {
  row[0] = static_cast<double>(near.size());
  row[1] = nearest;
  for (std::size_t column = coordinates; column < own.size(); ++column) {
    double sum = 0;
    double count = 0;
    for (const Row other : near) {
      if (std::isnan(other[column])) continue;
      sum += other[column];
      ++count;
    }
    row[2 + column - coordinates] = count > 0 ? sum / count : NAN;
  }
}

const std::vector<Parameter> radius_parameters =
    GivenLength::parameters("radius", "around each centroid");

const Operation near_operation({
    .name = "neighbours",
    .inputs = {table_input()},
    .parameters = radius_parameters,
    .cost = 0.3,
    .build =
        [](const Call& call) {
          const GivenLength radius(call, "radius");
          const std::string within = fmt::format("_{}{}", radius.value, radius.unit);
          Columns columns{{"neighbours" + within, "", ColumnType::integer},
                          {"nearest_" + radius.unit, radius.unit}};
          for (const ColumnInfo& column :
               std::span(Table(call.input(0)).column_info()).subspan(coordinates))
            columns.emplace_back(column.name + "_within" + within, column.unit);
          return call.emit(NearRows{columns, radius.value, radius.spacing, describe_neighbours});
        },
    .cpu_only = no_pixels,
    .is_unlisted = true,
});

const Operation neighbours_operation({
    .name = "neighbours",
    .summary = "Counts the objects near each, and finds the nearest",
    .inputs = {objects_input()},
    .parameters = radius_parameters,
    .build =
        [](const Call& call) {
          return near_operation({centroids_operation({call.input(0)})}, call.arguments());
        },
    .cpu_only = no_pixels,
});

}  // namespace

Table neighbours(const Objects& objects, const NeighbourOptions& options) {
  Table places(centroids_operation({objects}));
  if (!options.means.empty()) places = join(places, tabulate(options.means));
  return Table(near_operation(
      {places}, {{"radius-um", options.radius_um}, {"radius-px", options.radius_px}}));
}

}  // namespace tilewave
