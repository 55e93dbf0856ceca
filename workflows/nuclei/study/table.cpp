#include "tilewave/workflows/nuclei/study/table.hpp"

#include <fmt/format.h>

#include <set>

#include "tilewave/pathology.hpp"
#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/cores/per_core.hpp"
#include "tilewave/workflows/nuclei/fluorescence/channels.hpp"

namespace tilewave::detail {
namespace {

using Given = std::span<const double>;
using Row = std::span<double>;

bool has(const Table& table, const std::string& column) {
  return std::count(table.columns().begin(), table.columns().end(), column) > 0;
}

/// Those of `full` that need stains are left out.
std::vector<const Feature*> features_without_stains(const Features& chosen) {
  std::vector<const Feature*> found;
  for (const std::string& name : chosen.names()) {
    for (const Feature* feature : features()) {
      if (feature->declaration().name == name && name != "surroundings" && name != "stains")
        found.push_back(feature);
    }
  }
  return found;
}

/// The cytoplasm is the cell without its nucleus.
Table per_channel(const Objects& nuclei, const Objects& cells, const Measured& images,
                  const std::vector<std::string>& names) {
  const Table inner = measure(nuclei, *images.channels);
  const Table outer = measure(cells, images.later);
  const auto mean = [&](const Table& table, std::size_t channel) {
    return table[table.columns()[table.columns().size() - names.size() + channel]];
  };
  std::vector columns{outer["area_um2"].named("cell_area_um2"), inner["area"], outer["area"]};
  Columns named{columns[0].info()};
  for (std::size_t channel = 0; channel < names.size(); ++channel) {
    columns.insert(columns.end(), {mean(inner, channel), mean(outer, channel)});
    for (const char* part : {"_nucleus_mean", "_cytoplasm_mean", "_cell_mean"})
      named.append({names[channel] + part});
  }
  const Table all = with_columns(
      tabulate(columns), Columns(named.begin() + 1, named.end()), [](Given given, Row row) {
        const double nucleus = given[1];
        const double cell = given[2];
        for (std::size_t channel = 0; 3 * channel < row.size(); ++channel) {
          const double within = row[3 * channel] = given[3 + 2 * channel];
          const double whole = row[3 * channel + 2] = given[4 + 2 * channel];
          row[3 * channel + 1] =
              cell > nucleus ? (whole * cell - within * nucleus) / (cell - nucleus) : NAN;
        }
      });
  std::vector<Column> kept;
  for (const ColumnInfo& column : named) kept.push_back(all[column.name]);
  return tabulate(kept);
}

Table with_stained_cells(const Table& table, const Objects& cells, const Measured& images,
                         const NucleiOptions& options) {
  const Table own = measure_nuclei(
      cells, images.later, {Features("stains"), images.second, options.measure.dab_threshold});
  std::vector<Column> columns;
  for (const std::string name : {"area_um2", "haematoxylin_mean", "eosin_mean", "dab_mean"}) {
    if (has(own, name)) columns.push_back(own[name].named("cell_" + name));
  }
  const Table joined = join(table, tabulate(columns));
  const bool decides = has(own, "positive") && options.study.dab_compartment == Compartment::cell;
  return decides ? with_column(joined, "positive", own["positive"]) : joined;
}

Table with_grades(const Table& table, const StudyOptions& study) {
  const Index verdict = table.column_info().place_of("positive");
  const Index density = table.column_info().place_of(
      study.dab_compartment == Compartment::cell ? "cell_dab_mean" : "dab_mean");
  return with_columns(table, {{"grade", "", ColumnType::integer}},
                      [=, from = *study.dab_grades](Given given, Row row) {
                        const auto passed =
                            std::upper_bound(from.begin(), from.end(), given[density]) -
                            from.begin();
                        row[0] = given[verdict] * static_cast<double>(1 + passed);
                      });
}

Table with_neighbours(const Table& table, const Objects& nuclei, const std::vector<double>& radii) {
  std::vector<Column> columns;
  for (const double radius : std::set(radii.begin(), radii.end())) {
    const Table near = neighbours(nuclei, {.radius_um = radius});
    columns.push_back(near[near.columns()[0]]);
    if (radius == *std::max_element(radii.begin(), radii.end()))
      columns.push_back(near["nearest_um"]);
  }
  return join(table, tabulate(columns));
}

/// The columns `annotation` and `class`, from 1, for the nuclei that have one. Annotations count
/// from the first pixel's corner, and `x` and `y` from its centre.
Table annotated(const Table& table, const std::shared_ptr<const AnnotationMap>& map) {
  const Table all = with_columns(
      tabulate({table["x"], table["y"]}),
      {{"annotation", "", ColumnType::integer}, {"class", "", ColumnType::integer}},
      [map](Given given, Row row) {
        const std::optional<Index> owner = map->owner_of({given[0] + 0.5, given[1] + 0.5});
        row[0] = owner ? static_cast<double>(*owner + 1) : 0;
        row[1] = owner ? static_cast<double>(map->class_of(*owner) + 1) : 0;
      });
  return filter(tabulate({all["annotation"], all["class"]}), all["annotation"] > 0);
}

Table without(const Table& table, const std::set<std::string>& names) {
  std::vector<Column> kept;
  for (const std::string& name : table.columns()) {
    if (!names.contains(name)) kept.push_back(table[name]);
  }
  return names.empty() ? table : tabulate(kept);
}

/// Nuclei that are not selected still bound the cells beside them.
Objects cells_of(const Segmentation& found, const StudyOptions& study) {
  return expand(found.nuclei, {study.expand_um.value_or(StudyOptions::usual_expansion_um)});
}

struct Measurements {
  Table table;
  std::set<std::string> further;  ///< The columns that are not basic.
};

Measurements measure_stained(const Objects& nuclei, const Segmentation& found,
                             const Measured& images, const NucleiOptions& options) {
  const StudyOptions& study = options.study;
  MeasureOptions measuring = options.measure;
  measuring.second_stain = images.second;
  Table table = measure_nuclei(nuclei, images.rgb, measuring);
  std::set<std::string> further(table.columns().begin(), table.columns().end());
  const Table basic = measure_nuclei(nuclei, images.rgb, {.second_stain = images.second});
  for (const std::string& name : basic.columns()) further.erase(name);
  if (found.maps) table = with_confidence(table, *found.maps);
  const bool has_dab = images.second == SecondStain::dab;
  if (study.expand_um || (has_dab && study.dab_compartment == Compartment::cell))
    table = with_stained_cells(table, cells_of(found, study), images, options);
  return {has_dab && study.dab_grades ? with_grades(table, study) : table, further};
}

Measurements measure_glowing(const Objects& nuclei, const Segmentation& found,
                             const Measured& images, const OpenedSlide& slide) {
  Table table = measure(nuclei, channel(*images.channels, *slide.nuclear_channel));
  if (found.maps) table = with_confidence(table, *found.maps);
  const auto basic = std::ssize(table.columns());
  if (const auto chosen = features_without_stains(slide.options.measure.features); !chosen.empty())
    table = join(table, measure(nuclei, images.rgb, chosen));
  table = join(table, per_channel(nuclei, cells_of(found, slide.options.study), images,
                                  names_of_channels(slide.source->info().levels[0])));
  return {table, {table.columns().begin() + basic, table.columns().end()}};
}

}  // namespace

NucleiTable tabulate_nuclei(const Segmentation& found, const Measured& images,
                            const Selection& selection, const OpenedSlide& slide) {
  Objects nuclei = found.nuclei;
  for (const std::vector<Polygon>& polygons : selection.outlines())
    nuclei = select_inside(nuclei, polygons);
  auto [table, further] = images.channels ? measure_glowing(nuclei, found, images, slide)
                                          : measure_stained(nuclei, found, images, slide.options);
  std::optional<Table> places;
  TableOptions writing;
  if (const std::shared_ptr<const AnnotationMap>& map = selection.annotations()) {
    places = annotated(table, map);
    nuclei = objects_of(*places);
    writing.texts = {{"annotation", map->names()}, {"class", map->classes()}};
  }
  if (const auto& radii = slide.options.study.neighbours_um)
    table = with_neighbours(table, nuclei, *radii);
  if (places) table = join(table, *places);
  if (!selection.cores().empty()) table = with_cores(table, selection.cores());
  return {nuclei, table, without(table, further), writing};
}

Table for_signatures(const Table& table) {
  if (!has(table, "grade")) return table;
  std::vector<Column> shares;
  for (const int grade : {1, 2, 3})
    shares.push_back((table["grade"] == grade).named(fmt::format("grade_{}", grade)));
  return join(table, tabulate(shares));
}

}  // namespace tilewave::detail
