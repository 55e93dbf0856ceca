#include "tilewave/workflows/nuclei/files.hpp"

#include <fmt/core.h>

#include "tilewave/io/file.hpp"
#include "tilewave/io/table_format.hpp"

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
  if (outputs.labels) names.emplace_back(labels_name);
  if (outputs.mask) names.emplace_back(mask_name);
  if (outputs.overlay) names.insert(names.end(), {overlay_name, page_name});
  names.emplace_back(report_name);
  return names;
}

namespace detail {

std::string name_of_slide(const fs::path& slide) {
  fs::path name = slide.stem();
  if (extension_of(name) == ".ome") name = name.stem();
  // A name of dots alone would leave the output directory.
  return name == "." || name == ".." ? slide.filename() : name;
}

fs::path roi_file(const fs::path& slide, const NucleiOptions& options) {
  std::error_code ignored;
  if (!is_directory(options.roi, ignored)) return options.roi;
  const fs::path annotations = options.roi / (name_of_slide(slide) + ".geojson");
  const fs::path cores = options.roi / (name_of_slide(slide) + ".csv");
  return !exists(annotations, ignored) && exists(cores, ignored) ? cores : annotations;
}

bool is_table_of_cores(const fs::path& roi) { return extension_of(roi) == ".csv"; }

std::vector<fs::path> inputs_of(const fs::path& slide, const NucleiOptions& options) {
  return {slide, roi_file(slide, options), options.normalisation_target};
}

std::vector<fs::path> outputs_in(const fs::path& directory, const NucleiOptions& options) {
  std::vector<fs::path> outputs;
  if (!options.roi.empty()) outputs.push_back(directory / per_core_name);
  for (const std::string& name : nuclei_files(options.outputs, 0))
    outputs.push_back(directory / name);
  return outputs;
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
