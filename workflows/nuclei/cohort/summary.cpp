#include "tilewave/workflows/nuclei/cohort/summary.hpp"

#include <fmt/core.h>

#include <set>

#include "tilewave/graph/operation.hpp"
#include "tilewave/io/csv/csv.hpp"
#include "tilewave/io/files/save.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

/// Stands for all that has to be alike for two rows to be compared.
std::string protocol_of(Json record) {
  for (const char* own : {"labels", "mpp", "plane", "region", "roi"})
    record["parameters"].erase(own);
  const std::string text = Json{record["tilewave_version"], record["parameters"]}.dump();
  const auto bytes = std::as_bytes(std::span(text));
  // The letter keeps a spreadsheet from reading it as a number.
  return 'p' + Resource("", {bytes.begin(), bytes.end()}).hash().substr(0, 8);
}

std::string field_of(const Json& value) {
  if (value.is_string()) return csv_field(value);
  return value.is_number() ? fmt::format("{:.12g}", value.get<double>()) : "";
}

/// A table whose rows need not have the same columns.
class RaggedTable {
 public:
  /// Adds those that only this row has, each after the one that it follows there.
  void add_row(const std::vector<std::pair<std::string, std::string>>& fields) {
    auto place = names_.begin();
    for (const auto& [name, field] : fields) {
      const auto known = std::find(names_.begin(), names_.end(), name);
      place = (known != names_.end() ? known : names_.insert(place, name)) + 1;
    }
    rows_.emplace_back(fields.begin(), fields.end());
  }

  std::string text() {
    std::string text;
    for (const std::string& name : names_)
      text += csv_field(name) + (&name != &names_.back() ? ',' : '\n');
    for (auto& row : rows_) {
      for (const std::string& name : names_)
        text += row[name] + (&name != &names_.back() ? ',' : '\n');
    }
    return text;
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::map<std::string, std::string>> rows_;
};

/// A negative number is no formula.
std::string field_of_user(const std::string& text) {
  return Argument(text).number() ? text : csv_field(text);
}

std::vector<std::pair<std::string, std::string>> row_of(const fs::path& directory, Json record) {
  const std::string protocol = protocol_of(record);
  Json& input = record["input"];
  std::vector<std::pair<std::string, std::string>> row{
      {"slide", csv_field(as_utf8(directory.filename().string()))},
      {"path", field_of(input["path"])}};
  for (const auto& [name, value] : record["signature"].items())
    row.emplace_back(name, field_of(value));
  row.insert(row.end(),
             {{"mpp", field_of(input["mpp"])},
              {"stains", field_of(record.value("stains", record["parameters"]["stains"]))},
              {"method", field_of(record["parameters"]["method"])},
              {"parameters", protocol}});
  if (input.contains("scene")) row.emplace_back("scene", field_of(input["scene"]));
  for (const Json& column : input["columns"]) {
    if (!column.is_array() || column.size() != 2 || !column[0].is_string() ||
        !column[1].is_string())
      continue;
    std::string name = column[0];
    const auto is_taken = [&](const auto& field) {
      return lower_case(field.first) == lower_case(name);
    };
    while (name == "scene" || std::any_of(row.begin(), row.end(), is_taken))
      name.insert(0, "list_");
    row.emplace_back(name, field_of_user(column[1]));
  }
  return row;
}

std::string summary_of(const fs::path& directory, std::vector<fs::path> slides) {
  std::set<fs::path> others;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (!entry.path().filename().string().starts_with(".tilewave-"))
      others.insert(entry.path().filename());
  }
  for (const fs::path& slide : slides) others.erase(slide.filename());
  for (const fs::path& name : others) slides.push_back(directory / name);
  RaggedTable table;
  for (const fs::path& slide : slides) {
    if (Json record = read_record(slide); !record.is_null())
      table.add_row(row_of(slide, std::move(record)));
  }
  return table.text();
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

void write_summary(const fs::path& directory, const std::vector<fs::path>& slides) {
  if (slides.empty()) return;
  if (read_record(slides[0]).is_null())
    throw Error(slides[0].string() + ": its report is gone; run the slide again");
  // Of commands at once, the last to write sees all slides, since each looks again afterwards.
  for (std::string saved, text; (text = summary_of(directory, slides)) != saved; saved = text)
    save_text(directory / summary_name, text);
}

}  // namespace tilewave::detail
