#pragma once

#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

constexpr const char* table_name = "nuclei.csv";
constexpr const char* labels_name = "labels.ome.tif";
constexpr const char* mask_name = "mask.ome.tif";
constexpr const char* overlay_name = "overlay.jpg";
constexpr const char* page_name = "report.html";
constexpr const char* report_name = "report.json";
constexpr const char* per_core_name = "per-core.csv";
constexpr const char* per_annotation_name = "per-annotation.csv";
constexpr const char* parquet_name = "nuclei.parquet";
constexpr const char* density_name = "density.ome.tif";
constexpr const char* per_class_name = "per-class.csv";
constexpr const char* index_name = "index.html";
constexpr const char* other_index_name = "tilewave-index.html";
constexpr const char* summary_name = "summary.csv";
constexpr const char* failures_name = "failures.csv";
inline constexpr std::array cohort_file_names{summary_name, failures_name, per_class_name,
                                              index_name, other_index_name};

inline const char* geojson_name(const NucleiOutputs& outputs) {
  return outputs.gzip ? "nuclei.geojson.gz" : "nuclei.geojson";
}

bool is_outlines_name(const std::string& name);
/// The files in a directory whose names are those of results.
std::vector<std::string> results_in(const std::filesystem::path& directory);

/// The file's name without its extension, and then any scene.
std::string name_of_slide(const std::filesystem::path& slide, std::optional<int> scene);

/// The annotations that the options name for a slide. Empty if there are none.
std::filesystem::path roi_file(const std::filesystem::path& slide, const NucleiOptions& options);

/// The same for its label image.
std::filesystem::path labels_file(const std::filesystem::path& slide, const NucleiOptions& options);

bool begins_with(const std::filesystem::path& file, std::string_view text);
bool is_table_of_cores(const std::filesystem::path& roi);

/// All the files that a slide's run reads, and those that it may write or move.
std::vector<std::filesystem::path> inputs_of(const std::filesystem::path& slide,
                                             const NucleiOptions& options);
std::vector<std::filesystem::path> outputs_in(const std::filesystem::path& directory,
                                              const NucleiOptions& options);

std::vector<std::filesystem::path> cohort_outputs_in(const std::filesystem::path& directory);

/// Whatever way leads there. It may name what the user has not, so it goes into no output.
std::filesystem::path resolved(const std::filesystem::path& path);

/// Throws a `UsageError` if one of the outputs is one of the inputs, by any name.
void check_inputs_survive(const std::vector<std::filesystem::path>& inputs,
                          const std::vector<std::filesystem::path>& outputs);

/// Removes the directories that it has created, if nothing was written to them.
class OutputDirectory {
 public:
  OutputDirectory() = default;
  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;
  ~OutputDirectory();

  void create(const std::filesystem::path& directory);

 private:
  std::vector<std::filesystem::path> created_;
};

}  // namespace tilewave::detail
