#include "tilewave/workflows/nuclei/report/signature.hpp"

#include <set>

#include "tilewave/workflows/nuclei/report/ragged_table.hpp"

namespace tilewave::detail {
namespace {

bool is_verdict(const std::string& column) {
  static const std::set<std::string> names{"positive", "grade", "grade_1", "grade_2", "grade_3"};
  return names.contains(column);
}

Json scores_of(const TableSummary& summary) {
  Json scores = Json::object();
  for (const ColumnSummary& column : summary.columns) {
    if (column.name == "grade") {
      scores["h_score"] = 100 * column.mean;
    } else if (is_verdict(column.name)) {
      scores[column.name + "_fraction"] = column.mean;
    }
  }
  return scores;
}

void add_signature(const TableSummary& summary, double tissue_mm2, Json& signature) {
  signature.update({{"nuclei", summary.rows},
                    {"tissue_area_mm2", tissue_mm2},
                    {"nuclei_per_mm2", static_cast<double>(summary.rows) / tissue_mm2}});
  signature.update(scores_of(summary));
  // The names are all different, and looking each up would take the square of their number.
  auto& all = signature.get_ref<Json::object_t&>();
  for (const ColumnSummary& column : summary.columns) {
    if (!is_measurement(column.name)) continue;
    for (const auto& [suffix, value] : {std::pair{"_mean", column.mean},
                                        {"_sd", column.deviation},
                                        {"_q1", column.lower_quartile},
                                        {"_median", column.median},
                                        {"_q3", column.upper_quartile}})
      all.emplace_back(column.name + suffix, value);
  }
}

Json described(Json names, const AnnotatedArea& area, const TableSummary& summary) {
  names.update({{"nuclei", summary.rows}, {"area_mm2", area.whole_mm2}});
  add_signature(summary, area.tissue_mm2, names);
  return names;
}

}  // namespace

bool is_position(const std::string& column) {
  static const std::set<std::string> names{"x",          "y",    "label",    "box_x_um",
                                           "box_y_um",   "core", "core_row", "core_column",
                                           "annotation", "class"};
  return names.contains(column);
}

bool is_measurement(const std::string& column) {
  return !is_position(column) && !is_verdict(column);
}

Json signature_of(const TableSummary& summary, double tissue_mm2) {
  Json signature = Json::object();
  add_signature(summary, tissue_mm2, signature);
  return signature;
}

std::string per_annotation_table(const AnnotationMap& map, const std::vector<AnnotatedArea>& areas,
                                 const std::vector<TableSummary>& summaries) {
  RaggedTable table;
  for (Index index = 0; index < std::ssize(areas); ++index) {
    table.add_row(fields_of(described(
        {{"annotation", map.names()[index]}, {"class", map.classes()[map.class_of(index)]}},
        areas[index], summaries[index])));
  }
  return table.text();
}

Json signatures_by_class(const AnnotationMap& map, const std::vector<AnnotatedArea>& areas,
                         const std::vector<TableSummary>& summaries) {
  std::vector<AnnotatedArea> sums(summaries.size());
  std::vector<Index> counts(summaries.size());
  for (Index index = 0; index < std::ssize(areas); ++index) {
    sums[map.class_of(index)].whole_mm2 += areas[index].whole_mm2;
    sums[map.class_of(index)].tissue_mm2 += areas[index].tissue_mm2;
    ++counts[map.class_of(index)];
  }
  Json all = Json::array();
  for (std::size_t index = 0; index < sums.size(); ++index) {
    all.push_back(described({{"class", map.classes()[index]}, {"annotations", counts[index]}},
                            sums[index], summaries[index]));
  }
  return all;
}

std::string per_core_table(const std::vector<Core>& cores,
                           const std::vector<TableSummary>& summaries) {
  RaggedTable table;
  for (std::size_t index = 0; index < cores.size(); ++index) {
    const Core& core = cores[index];
    Json row{{"core", index + 1},
             {"row", core.row},
             {"column", core.column},
             {"x", core.x},
             {"y", core.y},
             {"radius", core.radius},
             {"nuclei", summaries[index].rows}};
    for (const ColumnSummary& column : summaries[index].columns) {
      if (column.name == "positive") row.update(scores_of(summaries[index]));
      if (is_measurement(column.name))
        row.update({{column.name + "_mean", column.mean}, {column.name + "_sd", column.deviation}});
    }
    table.add_row(fields_of(row));
  }
  return table.text();
}

}  // namespace tilewave::detail
