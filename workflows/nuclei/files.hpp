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
constexpr const char* summary_name = "summary.csv";

inline const char* geojson_name(const NucleiOutputs& outputs) {
  return outputs.gzip ? "nuclei.geojson.gz" : "nuclei.geojson";
}

/// The file's name without its extension.
std::string name_of_slide(const std::filesystem::path& slide);

/// The annotations that the options name for a slide. Empty if there are none.
std::filesystem::path roi_file(const std::filesystem::path& slide, const NucleiOptions& options);

bool is_table_of_cores(const std::filesystem::path& roi);

/// All the files that a slide's run reads, and those that it may write.
std::vector<std::filesystem::path> inputs_of(const std::filesystem::path& slide,
                                             const NucleiOptions& options);
std::vector<std::filesystem::path> outputs_in(const std::filesystem::path& directory,
                                              const NucleiOptions& options);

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
