#include "tilewave/workflows/nuclei/record.hpp"

#include <sys/stat.h>

#include <fstream>

#include "tilewave/io/save.hpp"
#include "tilewave/io/text.hpp"
#include "tilewave/workflows/nuclei/files.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

constexpr int format_version = 1;

Json stamp_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  return {{"real_path", recorded_path(path)},
          {"bytes", status.st_size},
          {"modified_ns", status.st_mtim.tv_sec * Index{1'000'000'000} + status.st_mtim.tv_nsec}};
}

template <class Recipe>
void add_recipe(std::span<const RecipeParameter<Recipe>> described, const Recipe& recipe,
                Json& parameters) {
  for (const auto& parameter : described) parameters[parameter.name] = recipe.*parameter.field;
}

Json parameters_of(const fs::path& slide, const NucleiOptions& options) {
  const NucleiMethod method = options.chosen_method();
  const std::optional<SecondStain> stain = options.stated_stain();
  const bool is_full = options.measure.features == Features::full;
  Json parameters{{"method", name_of(method)},
                  {"stains", stain ? name_of(*stain) : "auto"},
                  {"normalize", std::array{"none", "reinhard", "macenko"}.at(
                                    static_cast<int>(options.normalisation))},
                  {"features", is_full ? "full" : "basic"},
                  {"working-mpp", options.chosen_mpp()},
                  {"tissue-mask", options.tissue_mask}};
  if (options.mpp) parameters["mpp"] = *options.mpp;
  if (const auto& box = options.region)
    parameters["region"] = {box->begin.x, box->begin.y, box->width(), box->height()};
  if (!options.roi.empty()) parameters["roi"] = stamp_of(roi_file(slide, options));
  if (!options.normalisation_target.empty())
    parameters["target"] = stamp_of(options.normalisation_target);
  if (stain != SecondStain::eosin) parameters["dab-threshold"] = options.measure.dab_threshold;
  if (is_full) parameters["ring-width-um"] = options.measure.ring_width;
  if (options.run.ghost)
    parameters.update({{"ghost", *options.run.ghost}, {"tile", options.run.tile}});
  if (method == NucleiMethod::learned) {
    parameters["model"] = options.learned.model.hash();
    add_recipe(learned_parameters(), options.learned, parameters);
  } else if (method == NucleiMethod::stain) {
    add_recipe(stain_parameters(), options.stain, parameters);
  } else {
    add_recipe(morphological_parameters(), options.morphological, parameters);
  }
  return parameters;
}

Json describe(const ImageInfo& image) {
  return {{"width", image.size.width},
          {"height", image.size.height},
          {"mpp", std::sqrt(image.mpp->x * image.mpp->y)}};
}

Json signature_of(const TableSummary& summary, double square_millimetres) {
  Json signature{{"nuclei", summary.rows},
                 {"tissue_area_mm2", square_millimetres},
                 {"nuclei_per_mm2", static_cast<double>(summary.rows) / square_millimetres}};
  for (const ColumnSummary& column : summary.columns) {
    if (column.name == "positive") signature["positive_fraction"] = column.mean;
  }
  for (const ColumnSummary& column : summary.columns) {
    if (is_position(column.name) || column.name == "positive") continue;
    signature.update({{column.name + "_mean", column.mean},
                      {column.name + "_sd", column.deviation},
                      {column.name + "_q1", column.lower_quartile},
                      {column.name + "_median", column.median},
                      {column.name + "_q3", column.upper_quartile}});
  }
  return signature;
}

std::string text_of(const Json& record) {
  return record.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

Record::Record(const fs::path& slide, const NucleiOptions& options)
    : outputs_(options.outputs),
      skips_bad_tiles_(options.run.skip_bad_tiles),
      json_{{"format_version", format_version},
            {"tilewave_version", version()},
            {"input", {{"path", as_utf8(slide)}, {"file", stamp_of(slide)}}},
            {"parameters", parameters_of(slide, options)},
            {"nuclei_per_file", outputs_.nuclei_per_file}} {}

void Record::add_findings(SecondStain stain, const Glass& glass,
                          const std::vector<std::string>& warnings) {
  json_["stains"] = name_of(stain);
  json_["colour_gains"] = glass.gains();
  json_["warnings"] = Json::array();
  for (const std::string& warning : warnings) json_["warnings"].push_back(as_utf8(warning));
}

void Record::add_results(const ImageInfo& full, const ImageInfo& working, double square_millimetres,
                         const TableSummary& summary, const Report& report) {
  json_["input"].update(describe(full));
  json_["working_resolution"] = describe(working);
  json_["nuclei"] = summary.rows;
  json_.update(Json::parse(report.to_json()));
  json_["signature"] = signature_of(summary, square_millimetres);
}

std::string Record::save(const fs::path& directory, const std::vector<std::string>& files) {
  json_["files"] = Json::object();
  for (const std::string& name : files) {
    if (name != report_name) json_["files"][name] = file_size(directory / name);
  }
  std::string text = text_of(json_);
  save_text(directory / report_name, text);
  return text;
}

std::string Record::finished_in(const fs::path& directory) const {
  Json earlier = read_record(directory);
  if (earlier.is_null() || earlier["input"]["file"] != json_["input"]["file"]) return "";
  for (const char* key : {"tilewave_version", "parameters", "nuclei_per_file"}) {
    if (earlier[key] != json_[key]) return "";
  }
  if (!skips_bad_tiles_ && !earlier.value("bad_tiles", Json()).empty()) return "";
  std::vector<std::string> names = nuclei_files(outputs_, earlier["nuclei"]);
  if (earlier["files"].contains(per_core_name)) names.emplace_back(per_core_name);
  for (const std::string& name : names) {
    std::error_code ignored;
    if (name != report_name && earlier["files"][name] != Json(file_size(directory / name, ignored)))
      return "";
  }
  return text_of(earlier);
}

Json read_record(const fs::path& directory) {
  std::error_code ignored;
  if (!is_regular_file(directory / report_name, ignored)) return nullptr;
  std::ifstream file(directory / report_name);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  if (nests_too_deeply(text)) return nullptr;
  Json record = Json::parse(text, nullptr, false);
  if (!record.is_object() || record["format_version"] != format_version) return nullptr;
  for (const char* key : {"input", "parameters", "signature", "files"}) {
    if (!record[key].is_object()) return nullptr;
  }
  Json& input = record["input"];
  const bool names_input = input["path"].is_string() && input["file"].is_object() &&
                           input["file"]["real_path"].is_string();
  if (!names_input || !record["nuclei"].is_number_unsigned()) return nullptr;
  return record;
}

std::string as_utf8(const std::string& text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string recorded_path(const fs::path& path) {
  std::error_code ignored;
  return as_utf8(weakly_canonical(absolute(path, ignored), ignored));
}

bool is_position(const std::string& column) {
  return column == "x" || column == "y" || column.starts_with("box_x") ||
         column.starts_with("box_y") || column.starts_with("core");
}

}  // namespace tilewave::detail
