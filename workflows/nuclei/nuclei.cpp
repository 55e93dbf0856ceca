#include "tilewave/workflows/nuclei/nuclei.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/overlay.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* table_name = "nuclei.csv";
constexpr const char* geojson_name = "nuclei.geojson";
constexpr const char* labels_name = "labels.ome.tif";
constexpr const char* mask_name = "mask.ome.tif";
constexpr const char* overlay_name = "overlay.jpg";
constexpr const char* report_name = "report.json";

/// Removes the directories that it has created, if nothing was written to them.
class OutputDirectory {
 public:
  OutputDirectory() = default;
  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;
  ~OutputDirectory() {
    std::error_code ignored;
    for (const fs::path& directory : created_) fs::remove(directory, ignored);
  }

  void create(const fs::path& directory) {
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

 private:
  std::vector<fs::path> created_;
};

/// Reports a run's progress as a stretch of the whole.
NucleiOptions for_stretch(NucleiOptions options, double from, double to) {
  if (!options.run.progress) return options;
  options.run.progress = [=, whole = options.run.progress](double done) {
    whole(std::lerp(from, to, done));
  };
  return options;
}

Json describe(const ImageInfo& image) {
  return {{"width", image.size.width},
          {"height", image.size.height},
          {"mpp", std::sqrt(image.mpp->x * image.mpp->y)}};
}

std::string report_json(const fs::path& path, const ImageInfo& slide, const ImageInfo& working,
                        const NucleiOptions& options, const NucleiResult& result) {
  Json parameters{{"method", "morphological"}, {"tissue-mask", options.tissue_mask}};
  if (options.run.ghost) parameters["ghost"] = *options.run.ghost;
  for (const RecipeParameter& parameter : morphological_parameters()) {
    parameters[parameter.name] = options.recipe.*parameter.field;
  }
  Json report{{"format_version", nullptr}, {"tilewave_version", version()},
              {"input", describe(slide)},  {"working_resolution", describe(working)},
              {"parameters", parameters},  {"nuclei", result.nuclei}};
  report["input"]["path"] = path.string();
  report.update(Json::parse(result.report.to_json()));
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void add_outputs(Workflow& flow, const Segmentation& found, const Image& rgb,
                 const fs::path& directory, const NucleiOutputs& outputs) {
  const Table table = measure(found.nuclei, grey(rgb));
  if (outputs.table) flow.write(table, directory / table_name);
  if (outputs.geojson) flow.write(table, directory / geojson_name);
  if (outputs.labels) flow.write(label(found.nuclei), directory / labels_name);
  if (outputs.mask) flow.write(found.mask, directory / mask_name);
}

}  // namespace

std::map<std::string, bool> nuclei_files(const NucleiOutputs& outputs) {
  return {{table_name, outputs.table},     {geojson_name, outputs.geojson},
          {labels_name, outputs.labels},   {mask_name, outputs.mask},
          {overlay_name, outputs.overlay}, {report_name, true}};
}

NucleiResult analyse_nuclei(Runtime& runtime, const fs::path& slide, const fs::path& directory,
                            const NucleiOptions& options) {
  Workflow flow;
  runtime.on_every_rank([&] { check_recipe(options.recipe); });
  const SourcePtr source = detail::open_slide(runtime, slide, options.mpp);
  const Image full = flow.read(source, {.mpp = options.mpp});
  OutputDirectory output;
  runtime.on_first_rank([&] {
    output.create(directory);
    check_writable(directory / report_name);
    if (options.outputs.overlay) check_writable(directory / overlay_name);
  });

  const double surveying = source->info().levels.size() > 1 ? 0.02 : 0.3;
  const detail::Survey survey =
      detail::survey_slide(runtime, source, full.info(), for_stretch(options, 0, surveying));
  Image rgb = detail::at_working_resolution(full);
  std::optional<Image> tissue;
  if (survey.tissue) {
    tissue = flow.read(memory_source(*survey.tissue));
    rgb = keep_where(rgb, *tissue, 255);
  }
  const Segmentation found = segment_morphologically(rgb, options.recipe, tissue);
  add_outputs(flow, found, rgb, directory, options.outputs);
  const auto nuclei = flow.collect(count(found.nuclei));
  std::optional<detail::Overlay> overlay;
  if (options.outputs.overlay) overlay.emplace(flow, full, found, survey);
  if (!options.dot_file.empty()) {
    runtime.on_first_rank([&] { save_text(options.dot_file, flow.to_dot(options.run)); });
  }

  RunOptions run = for_stretch(options, surveying, 1).run;
  if (!run.costs) run.costs = survey.costs;
  NucleiResult result{.report = runtime.run(flow, run)};
  result.report.include(survey.report);
  result.nuclei = static_cast<Index>(nuclei.get()[0]);
  result.report_json = report_json(slide, full.info(), rgb.info(), options, result);
  runtime.on_first_rank([&] {
    if (overlay) save_picture(directory / overlay_name, overlay->draw().view());
    save_text(directory / report_name, result.report_json);
  });
  return result;
}

}  // namespace tilewave
