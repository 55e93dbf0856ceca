#include "tilewave/workflows/nuclei/report/record.hpp"

#include <fstream>

#include "tilewave/io/files/save.hpp"
#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/workflows/nuclei/fields.hpp"
#include "tilewave/workflows/nuclei/files.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;

constexpr int deepest_json = 100;

Json json_of(const Parameter& parameter, const Argument& value) {
  if (value.array() != nullptr) {
    const std::vector<double>& numbers = value.array()->values();
    return parameter.whole ? Json(std::vector<Index>(numbers.begin(), numbers.end()))
                           : Json(numbers);
  }
  if (is_switch(parameter)) return value.text() == parameter.choices[1];
  if (!value.number()) return value.text();
  return parameter.whole ? Json(static_cast<Index>(*value.number())) : Json(*value.number());
}

/// Those that count for this slide. Its scene and its pixel size are settled by now.
NucleiOptions recorded(const fs::path& slide, const NucleiOptions& given) {
  NucleiOptions options = given.settled();
  options.roi = roi_file(slide, options);
  options.labels = labels_file(slide, options);
  options.scene.reset();
  options.default_mpp.reset();
  return options;
}

Json describe(const ImageInfo& image) {
  return {{"width", image.size.width},
          {"height", image.size.height},
          {"mpp", std::sqrt(image.mpp->x * image.mpp->y)}};
}

std::string text_of(const Json& record) {
  return record.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// Null unless it is a file of JSON that is safe to copy.
Json read_json(const fs::path& file) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return nullptr;
  // To copy, compare or print JSON takes as much stack as it is deep.
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > deepest_json) throw Error("too deep");
    return true;
  };
  try {
    return Json::parse(std::ifstream(file), limit_depth);
  } catch (const Json::exception&) {
    return nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

Record::Record(const SourceInfo& slide, const NucleiOptions& options)
    : identity_(slide.path, options.scene, slide.files),
      files_(slide.files),
      outputs_(options.outputs),
      skips_bad_tiles_(options.run.skip_bad_tiles),
      json_{{"format_version", format_version},
            {"tilewave_version", version()},
            {"input", Json::object()},
            {"parameters", Json::object()},
            {"nuclei_per_file", outputs_.nuclei_per_file},
            {"geojson_columns", outputs_.all_geojson_columns ? "all" : "basic"},
            {"density_um", outputs_.density_um}} {
  const NucleiOptions counted = recorded(slide.path, options);
  for (const auto* fields :
       {&survey_fields(), &analysis_fields(), &method_fields(*counted.method)}) {
    for (const Field<NucleiOptions>& field : *fields) {
      const std::optional<Argument> value = field.get(counted);
      if (value && (!field.applies || field.applies(counted)))
        add_parameter(field.parameter, *value);
    }
  }
  if (options.run.ghost)
    json_["parameters"].update({{"ghost", *options.run.ghost}, {"tile", options.run.tile}});
  for (const auto& [name, value] : options.columns)
    json_["input"]["columns"].push_back(Json::array({as_utf8(name), as_utf8(value)}));
}

void Record::add_parameter(const Parameter& parameter, const Argument& value) {
  Json& entry = json_["parameters"][parameter.name];
  if (!parameter.is_path) {
    entry = json_of(parameter, value);
    return;
  }
  // A file counts by its contents.
  const std::vector<fs::path> parts = SlideParts().of(value.text());
  const std::vector<FileStamp> files(parts.begin(), parts.end());
  files_.insert(files_.end(), files.begin(), files.end());
  entry = Identity(value.text(), {}, files).fingerprint();
  json_["input"][parameter.name] = as_utf8(value.text());
}

Json Record::input() const {
  Json input = identity_.describe();
  input.update(json_.at("input"));
  return input;
}

void Record::add_findings(const std::string& stains, const Glass& glass,
                          const std::vector<std::string>& warnings) {
  json_["stains"] = stains;
  json_["colour_gains"] = glass.gains();
  json_["warnings"] = Json::array();
  for (const std::string& warning : warnings) json_["warnings"].push_back(as_utf8(warning));
}

void Record::add_results(const ImageInfo& full, const ImageInfo& working, Index nuclei,
                         const Report& report) {
  check_unchanged(files_);
  json_["input"] = input();
  json_["input"].update(describe(full));
  json_["working_resolution"] = describe(working);
  json_["nuclei"] = nuclei;
  json_.update(Json::parse(report.to_json()));
}

void Record::add(const std::string& key, const Json& value) {
  if (json_.contains(key)) return json_[key].update(value);
  json_[key] = value;
}

void Record::add_file(const fs::path& file) {
  if (!json_.contains("files")) json_["files"] = Json::object();
  if (file.filename() != report_name) json_["files"][file.filename()] = file_size(file);
}

void Record::keep_file(const fs::path& file, const Json& earlier) {
  add_file(file);
  const auto keep = [&](const char* key) { json_[key] = earlier.value(key, Json()); };
  if (file.filename() == density_name) keep("density_um");
  if (!is_outlines_name(file.filename())) return;
  keep("nuclei_per_file");
  keep("geojson_columns");
}

void Record::inherit_columns(const Json& earlier) {
  if (earlier.is_null() || !earlier.at("input").contains("columns") ||
      !identity_.has_content_of(earlier))
    return;
  if (!json_["input"].contains("columns"))
    json_["input"]["columns"] = earlier.at("input").at("columns");
}

std::string Record::save(const fs::path& directory) const {
  std::string text = text_of(json_);
  save_text(directory / report_name, text);
  return text;
}

bool Record::has_work_of(const Json& other) const {
  return !other.is_null() &&
         other.value("tilewave_version", Json()) == json_.at("tilewave_version") &&
         other.at("parameters") == json_.at("parameters") && identity_.has_content_of(other);
}

bool Record::has_results_of(const Json& other) const {
  // As text, in which a figure that is undefined equals another.
  return has_work_of(other) && other.at("signature").dump() == json_.at("signature").dump();
}

bool Record::is_finished_in(const fs::path& directory) const {
  Json earlier = read_record(directory);
  if (!has_work_of(earlier) || (!skips_bad_tiles_ && !earlier["bad_tiles"].empty())) return false;
  const auto differs = [&](const char* key) { return earlier[key] != json_.at(key); };
  if (outputs_.geojson && (differs("nuclei_per_file") || differs("geojson_columns"))) return false;
  if (outputs_.density && differs("density_um")) return false;
  std::vector<std::string> names = nuclei_files(outputs_, earlier["nuclei"]);
  for (const char* name : {per_core_name, per_annotation_name}) {
    if (earlier["files"].contains(name)) names.emplace_back(name);
  }
  return std::all_of(names.begin(), names.end(), [&](const std::string& name) {
    std::error_code ignored;
    return name == report_name ||
           earlier["files"][name] == Json(file_size(directory / name, ignored));
  });
}

std::string Record::refresh(const fs::path& directory) const {
  const Json earlier = read_record(directory);
  Json current = earlier;
  current["input"].update(input());
  if (current != earlier) save_text(directory / report_name, text_of(current));
  return text_of(current);
}

Json read_record(const fs::path& directory) {
  Json record = read_json(directory / report_name);
  if (!record.is_object() || record["format_version"] != format_version) return nullptr;
  for (const char* key : {"input", "parameters", "signature", "files"}) {
    if (!record[key].is_object()) return nullptr;
  }
  const bool names_input =
      record["input"]["path"].is_string() && record["input"]["file"].is_object();
  if (!names_input || !record["nuclei"].is_number_unsigned()) return nullptr;
  return record;
}

}  // namespace tilewave::detail
