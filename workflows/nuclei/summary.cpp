#include "tilewave/workflows/nuclei/summary.hpp"

#include <fmt/core.h>

#include <set>

#include "tilewave/io/save.hpp"
#include "tilewave/io/table_format.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/record.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

/// What has to be alike for two rows to be compared.
Json protocol_of(Json record) {
  for (const char* own : {"mpp", "region", "roi"}) record["parameters"].erase(own);
  return {record["tilewave_version"], record["parameters"]};
}

std::string row_of(const fs::path& directory, const Json& record, const Json& columns) {
  std::string row =
      csv_field(as_utf8(directory.filename())) + ',' + csv_field(record["input"]["path"]);
  // In a map, since there may be hundreds.
  const std::map<std::string, Json> values = record["signature"];
  for (const auto& column : columns.items()) {
    row += ',';
    const auto value = values.find(column.key());
    if (value != values.end() && value->second.is_number())
      row += fmt::format("{:.12g}", value->second.get<double>());
  }
  return row + '\n';
}

}  // namespace

std::string per_core_table(const std::vector<Core>& cores,
                           const std::vector<TableSummary>& summaries) {
  std::string header;
  std::string rows;
  for (std::size_t index = 0; index < cores.size(); ++index) {
    const Core& core = cores[index];
    header = "core,row,column,x,y,radius,nuclei";
    rows += fmt::format("{},{},{},{},{},{},{}", index + 1, core.row, core.column, core.x, core.y,
                        core.radius, summaries[index].rows);
    const auto add = [&](const std::string& name, double value) {
      header += ',' + name;
      rows += std::isnan(value) ? "," : fmt::format(",{:.12g}", value);
    };
    for (const ColumnSummary& column : summaries[index].columns) {
      if (column.name == "positive") add("positive_fraction", column.mean);
      if (column.name == "positive" || is_position(column.name)) continue;
      add(column.name + "_mean", column.mean);
      add(column.name + "_sd", column.deviation);
    }
    rows += '\n';
  }
  return header + '\n' + rows;
}

void write_summary(const Cohort& cohort, const std::vector<bool>& is_done) {
  std::set<fs::path> others;
  for (const fs::directory_entry& entry : fs::directory_iterator(cohort.directory))
    others.insert(entry.path().filename());
  std::vector<fs::path> directories;
  for (std::size_t index = 0; index < is_done.size(); ++index) {
    others.erase(cohort.slides[index].directory.filename());
    if (is_done[index]) directories.push_back(cohort.slides[index].directory);
  }
  if (directories.empty()) return;
  const Json first = read_record(directories[0]);
  if (first.is_null())
    throw Error(directories[0].string() + ": its report is gone; run the slide again");
  for (const fs::path& name : others) directories.push_back(cohort.directory / name);

  std::string text = "slide,path";
  for (const auto& column : first["signature"].items()) text += ',' + csv_field(column.key());
  text += '\n';
  const Json protocol = protocol_of(first);
  for (const fs::path& directory : directories) {
    const Json record = read_record(directory);
    if (!record.is_null() && protocol_of(record) == protocol)
      text += row_of(directory, record, first["signature"]);
  }
  save_text(cohort.directory / summary_name, text);
}

}  // namespace tilewave::detail
