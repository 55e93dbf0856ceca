#include "tilewave/workflows/nuclei/cohort/summary.hpp"

#include <set>

#include "tilewave/graph/operation.hpp"
#include "tilewave/io/files/save.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/workflows/nuclei/cohort/index_page.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/report/ragged_table.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

/// Stands for all that has to be alike for two rows to be compared.
std::string protocol_of(Json parameters, const Json& version) {
  for (const char* own : {"labels", "mpp", "nuclear-channel", "plane", "region", "roi"})
    parameters.erase(own);
  const std::string text = Json{version, parameters}.dump();
  const auto bytes = std::as_bytes(std::span(text));
  // The letter keeps a spreadsheet from reading it as a number.
  return 'p' + Resource("", {bytes.begin(), bytes.end()}).hash().substr(0, 8);
}

void add_own_columns(SlideRecord& slide) {
  std::set<std::string> taken{"scene"};
  for (const auto& [name, value] : slide.row.items()) taken.insert(lower_case(name));
  for (const Json& column : slide.record["input"]["columns"]) {
    if (!column.is_array() || column.size() != 2 || !column[0].is_string() ||
        !column[1].is_string())
      continue;
    std::string name = column[0];
    while (!taken.insert(lower_case(name)).second) name.insert(0, "list_");
    slide.row[slide.own_columns.emplace_back(name)] = column[1];
  }
}

SlideRecord summarise(const fs::path& directory, Json record) {
  Json input = record["input"];
  Json row{{"slide", as_utf8(directory.filename().string())}, {"path", input["path"]}};
  row.update(record["signature"]);
  record.erase("signature");
  const Json parameters = record["parameters"];
  row.update({{"mpp", input["mpp"]},
              {"stains", record.value("stains", parameters.value("stains", Json()))},
              {"method", parameters.value("method", Json())},
              {"parameters", protocol_of(parameters, record["tilewave_version"])}});
  if (input.contains("scene")) row["scene"] = input["scene"];
  if (record["quality"].is_object()) row.update(record["quality"]);
  SlideRecord slide{directory, std::move(record), std::move(row)};
  add_own_columns(slide);
  return slide;
}

std::vector<SlideRecord> read_slides(const fs::path& directory, std::vector<fs::path> slides) {
  std::set<fs::path> others;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    if (!entry.path().filename().string().starts_with(".tilewave-"))
      others.insert(entry.path().filename());
  }
  for (const fs::path& slide : slides) others.erase(slide.filename());
  for (const fs::path& name : others) slides.push_back(directory / name);
  std::vector<SlideRecord> all;
  for (const fs::path& slide : slides) {
    if (Json record = read_record(slide); !record.is_null())
      all.push_back(summarise(slide, std::move(record)));
  }
  return all;
}

/// A negative number in a list is no formula.
std::string field_of_user(const std::string& text) {
  return Argument(text).number() ? text : field_of(text);
}

std::string summary_of(const std::vector<SlideRecord>& slides) {
  RaggedTable table;
  for (const SlideRecord& slide : slides) {
    CsvRow row = fields_of(slide.row);
    for (auto& [name, field] : std::span(row).last(slide.own_columns.size()))
      field = field_of_user(slide.row.at(name));
    table.add_row(row);
  }
  return table.text();
}

std::string per_class_table(const std::vector<SlideRecord>& slides) {
  RaggedTable table;
  for (const SlideRecord& slide : slides) {
    for (const Json& own : slide.record.value("classes", Json())) {
      if (!own.is_object()) continue;
      CsvRow row = fields_of(own);
      row.emplace(row.begin(), "slide", field_of(slide.row.at("slide")));
      row.emplace_back("parameters", field_of(slide.row.at("parameters")));
      for (const std::string& name : slide.own_columns)
        row.emplace_back(own.contains(name) ? "list_" + name : name,
                         field_of_user(slide.row.at(name)));
      table.add_row(row);
    }
  }
  return table.text();
}

}  // namespace

void write_summary(const fs::path& directory, const std::vector<fs::path>& slides) {
  if (!slides.empty() && read_record(slides[0]).is_null())
    throw Error(slides[0].string() + ": its report is gone; run the slide again");
  if (slides.empty() && !exists(directory / summary_name)) return;
  // Of commands at once, the last to write sees all slides, since each looks again afterwards.
  for (std::array<std::string, 3> saved;;) {
    const std::vector<SlideRecord> all = read_slides(directory, slides);
    if (all.empty()) return;
    const std::array texts{summary_of(all), per_class_table(all),
                           index_page(all, read_failures(directory))};
    if (texts == std::exchange(saved, texts)) return;
    if (!slides.empty()) save_text(directory / summary_name, texts[0]);
    if (!texts[1].empty()) {
      save_text(directory / per_class_name, texts[1]);
    } else if (begins_with(directory / per_class_name, "slide,class,annotations,")) {
      fs::remove(directory / per_class_name);
    }
    save_text(index_file_in(directory), texts[2]);
  }
}

}  // namespace tilewave::detail
