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

/// Stands for all that has to be alike for two rows to be compared.
std::string protocol_of(Json record) {
  for (const char* own : {"mpp", "region", "roi"}) record["parameters"].erase(own);
  const std::string text = Json{record["tilewave_version"], record["parameters"]}.dump();
  const auto bytes = std::as_bytes(std::span(text));
  // The letter keeps a spreadsheet from reading it as a number.
  return 'p' + Resource("", {bytes.begin(), bytes.end()}).hash().substr(0, 8);
}

std::string field_of(const Json& value) {
  if (value.is_string()) return csv_field(value);
  return value.is_number() ? fmt::format("{:.12g}", value.get<double>()) : "";
}

struct SlideRow {
  std::string start;
  std::map<std::string, std::string> signature;
  std::string end;
};

/// Adds the columns that only this record has, each after the one that it follows there.
SlideRow row_of(const fs::path& directory, Json record, std::vector<std::string>& columns) {
  Json& parameters = record["parameters"];
  SlideRow row{csv_field(as_utf8(directory.filename())) + ',' + csv_field(record["input"]["path"])};
  auto place = columns.begin();
  for (const auto& [name, value] : record["signature"].items()) {
    row.signature[name] = field_of(value);
    const auto known = std::find(columns.begin(), columns.end(), name);
    place = (known != columns.end() ? known : columns.insert(place, name)) + 1;
  }
  const std::string protocol = protocol_of(record);
  row.end = fmt::format(",{},{},{},{}\n", field_of(record["input"]["mpp"]),
                        field_of(record.value("stains", parameters["stains"])),
                        field_of(parameters["method"]), protocol);
  return row;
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
  if (read_record(directories[0]).is_null())
    throw Error(directories[0].string() + ": its report is gone; run the slide again");
  for (const fs::path& name : others) directories.push_back(cohort.directory / name);

  std::vector<std::string> columns;
  std::vector<SlideRow> rows;
  for (const fs::path& directory : directories) {
    Json record = read_record(directory);
    if (!record.is_null()) rows.push_back(row_of(directory, std::move(record), columns));
  }
  std::string text = "slide,path";
  for (const std::string& column : columns) text += ',' + csv_field(column);
  text += ",mpp,stains,method,parameters\n";
  for (SlideRow& row : rows) {
    text += row.start;
    for (const std::string& column : columns) text += ',' + row.signature[column];
    text += row.end;
  }
  save_text(cohort.directory / summary_name, text);
}

}  // namespace tilewave::detail
