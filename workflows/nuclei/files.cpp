#include "tilewave/workflows/nuclei/files.hpp"

#include <fmt/core.h>

#include <regex>
#include <set>

#include <fstream>
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/save.hpp"
#include "tilewave/io/files/slide_parts.hpp"

namespace tilewave {

namespace fs = std::filesystem;

std::vector<std::string> nuclei_files(const NucleiOutputs& outputs, Index nuclei) {
  using namespace detail;
  std::vector<std::string> names;
  if (outputs.table) names.emplace_back(table_name);
  if (outputs.geojson && outputs.nuclei_per_file <= 0) {
    names.emplace_back(geojson_name(outputs));
  } else if (outputs.geojson) {
    for (Index part = 0; part <= std::max<Index>(0, nuclei - 1) / outputs.nuclei_per_file; ++part)
      names.push_back(path_of_part(geojson_name(outputs), part + 1));
  }
  if (outputs.parquet) names.emplace_back(parquet_name);
  if (outputs.density) names.emplace_back(density_name);
  if (outputs.labels) names.emplace_back(labels_name);
  if (outputs.mask) names.emplace_back(mask_name);
  if (outputs.overlay) names.insert(names.end(), {overlay_name, page_name});
  names.emplace_back(report_name);
  return names;
}

namespace detail {

bool is_outlines_name(const std::string& name) {
  static const std::regex outlines(R"(nuclei(-\d{4,})?\.geojson(\.gz)?)");
  return std::regex_match(name, outlines);
}

std::vector<std::string> results_in(const fs::path& directory) {
  static const std::set<std::string> names{
      table_name,  labels_name,   mask_name,           overlay_name, page_name,
      report_name, per_core_name, per_annotation_name, parquet_name, density_name};
  std::vector<std::string> found;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    const std::string name = entry.path().filename();
    if ((names.contains(name) || is_outlines_name(name)) && !entry.is_directory(ignored))
      found.push_back(name);
  }
  return found;
}

std::string name_of_slide(const fs::path& slide, std::optional<int> scene) {
  fs::path name = slide.stem();
  if (extension_of(name) == ".ome") name = name.stem();
  // A name of dots alone would leave the output directory.
  if (name == "." || name == "..") name = slide.filename();
  return scene ? fmt::format("{}-scene{}", name.string(), *scene) : name.string();
}

namespace {

/// In a directory, the first file that has the slide's name and one of the endings.
fs::path file_for(const fs::path& slide, const fs::path& given, std::optional<int> scene,
                  std::initializer_list<const char*> endings) {
  std::error_code ignored;
  if (!is_folder(given)) return given;
  const std::string stem = given / name_of_slide(slide, scene);
  for (const char* ending : endings) {
    if (fs::exists(stem + ending, ignored) && !equivalent(slide, stem + ending, ignored))
      return stem + ending;
  }
  return stem + *endings.begin();
}

}  // namespace

fs::path roi_file(const fs::path& slide, const NucleiOptions& options) {
  return file_for(slide, options.roi, options.scene,
                  {".geojson", ".csv", ".json", ".tsv", ".GeoJSON", ".CSV", ".xml", ".XML"});
}

fs::path labels_file(const fs::path& slide, const NucleiOptions& options) {
  return file_for(
      slide, options.labels, options.scene,
      {".labels.tif", ".labels.png", "_cp_masks.tif", "_cp_masks.png", "/labels.ome.tif",
       ".ome.tif", ".tif", ".tiff", ".png", ".labels.zarr", ".ome.zarr", ".zarr"});
}

bool begins_with(const fs::path& file, std::string_view text) {
  std::string beginning(text.size(), '\0');
  std::ifstream(file).read(beginning.data(), std::ssize(beginning));
  return beginning == text;
}

bool is_table_of_cores(const fs::path& roi) {
  return extension_of(roi) == ".csv" || extension_of(roi) == ".tsv";
}

std::vector<fs::path> inputs_of(const fs::path& slide, const NucleiOptions& options) {
  return {slide, roi_file(slide, options), labels_file(slide, options),
          options.normalisation_target, options.plan};
}

std::vector<fs::path> outputs_in(const fs::path& directory, const NucleiOptions& options) {
  std::vector<fs::path> outputs;
  if (!options.roi.empty()) outputs = {directory / per_core_name, directory / per_annotation_name};
  for (const std::string& name : nuclei_files(options.outputs, 0))
    outputs.push_back(directory / name);
  for (const std::string& name : results_in(directory)) outputs.push_back(directory / name);
  return outputs;
}

std::vector<fs::path> cohort_outputs_in(const fs::path& directory) {
  return {directory / summary_name, directory / failures_name, directory / per_class_name};
}

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return weakly_canonical(absolute(path, ignored), ignored);
}

void check_inputs_survive(const std::vector<fs::path>& inputs,
                          const std::vector<fs::path>& outputs) {
  std::error_code ignored;
  std::set<fs::path> real;
  for (const fs::path& input : inputs) real.insert(canonical(input, ignored));
  real.erase(fs::path());
  for (const fs::path& output : outputs) {
    if (!real.contains(canonical(output, ignored))) continue;
    throw UsageError(output.string() +
                     ": an output would replace an input; choose another directory");
  }
}

OutputDirectory::~OutputDirectory() {
  std::error_code ignored;
  for (const fs::path& directory : created_) fs::remove(directory, ignored);
}

void OutputDirectory::create(const fs::path& directory) {
  std::error_code error;
  for (fs::path level = directory; level.has_relative_path(); level = level.parent_path()) {
    if (fs::symlink_status(level, error).type() == fs::file_type::not_found)
      created_.push_back(level);
  }
  fs::create_directories(directory, error);
  if (error) {
    throw Error(
        fmt::format("{}: cannot create the directory ({}); choose one that you can write to",
                    directory.string(), error.message()));
  }
}

}  // namespace detail
}  // namespace tilewave
