#include "tilewave/workflows/nuclei/nuclei.hpp"

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/cores/per_core.hpp"
#include "tilewave/workflows/nuclei/earlier_files.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/overlay.hpp"
#include "tilewave/workflows/nuclei/page.hpp"
#include "tilewave/workflows/nuclei/record.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"
#include "tilewave/workflows/nuclei/stains.hpp"
#include "tilewave/workflows/nuclei/summary.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using namespace detail;

/// The slide as it is segmented and measured, and the sample that stands for it in statistics.
struct Prepared {
  Image rgb;
  Image sample;
  /// Not normalised. The network knows real stains, and takes stretched cytoplasm for nuclei.
  Image scanned;
  std::optional<Image> cells;
};

/// Lossy files do not keep their fill quite black.
Image is_black(const Image& rgb) {
  return maximum(maximum(channel(rgb, 0), channel(rgb, 1)), channel(rgb, 2)) <= 24;
}

Prepared prepare(Workflow& flow, const Image& full, const SourcePtr& target, const Survey& survey,
                 const NucleiOptions& options) {
  const auto on_white_glass = [&](const Image& image) {
    return scale_colours(at_resolution(image, options), survey.glass.gains());
  };
  Image rgb = on_white_glass(full);
  const auto pixels_of = [&](const Raster& cells) {
    return resize(flow.read(memory_source(cells)), rgb.size(), Sampling::nearest);
  };
  if (survey.unscanned)
    rgb = select(is_black(rgb) & pixels_of(*survey.unscanned), maximum(rgb, 255), rgb);
  // Ink and fill beside the tissue must not sway the statistics.
  Prepared slide{rgb,
                 survey.patches ? on_white_glass(flow.read(survey.patches))
                                : select(pixels_of(survey.tissue), rgb, maximum(rgb, 255)),
                 rgb};
  if (options.normalisation != Normalisation::none) {
    const auto normalise =
        options.normalisation == Normalisation::reinhard ? normalise_reinhard : normalise_macenko;
    NormaliseOptions how{.sample = slide.sample};
    if (target) how.target = flow.read(target, {.level = target->level_for({2048, 2048})});
    slide = {normalise(slide.rgb, how), normalise(slide.sample, how), rgb};
  }
  if (survey.cells) {
    slide.cells = flow.read(memory_source(*survey.cells));
    slide.rgb = keep_where(slide.rgb, *slide.cells, 255);
  }
  return slide;
}

Segmentation segment(const Prepared& slide, SecondStain second, const Selection& selection,
                     const NucleiOptions& options) {
  const NucleiMethod method = options.chosen_method();
  Segmentation found =
      method == NucleiMethod::learned
          ? segment_by_network(slide.scanned, options.learned, slide.cells)
      : method == NucleiMethod::stain
          ? segment_by_stain(slide.rgb, options.stain, {second, slide.cells, slide.sample})
          : segment_morphologically(slide.rgb, options.morphological, slide.cells);
  for (const std::vector<Polygon>& polygons : selection.areas())
    found.nuclei = select_inside(found.nuclei, polygons);
  if (method != NucleiMethod::morphological) found.mask = label(found.nuclei) > 0;
  return found;
}

Image within_region(const Image& image, Size full, const std::optional<Box>& region) {
  return region ? crop(image, rescale(intersection(*region, Box::of(full)), full, image.size()))
                : image;
}

void add_outputs(Workflow& flow, const Segmentation& found, const Table& table, Size full,
                 const fs::path& directory, const NucleiOptions& options) {
  const NucleiOutputs& outputs = options.outputs;
  if (outputs.table) flow.write(table, directory / table_name);
  if (outputs.geojson)
    flow.write(table, directory / geojson_name(outputs), {outputs.nuclei_per_file});
  if (outputs.labels)
    flow.write(within_region(label(found.nuclei), full, options.region), directory / labels_name);
  if (outputs.mask)
    flow.write(within_region(found.mask, full, options.region), directory / mask_name);
}

NucleiResult analyse(Runtime& runtime, const fs::path& path, const fs::path& directory,
                     const NucleiOptions& options) {
  Workflow flow;
  const SourcePtr source = open_slide(runtime, path, options);
  const Image full = flow.read(source, {.mpp = options.mpp});
  Record record(path, options);
  Selection selection;
  SourcePtr target;
  runtime.on_every_rank([&] {
    selection = Selection(path, full.size(), options);
    target = open_target(options);
  });
  OutputDirectory output;
  EarlierResults earlier;
  runtime.on_first_rank([&] {
    check_inputs_survive(inputs_of(path, options), outputs_in(directory, options));
    output.create(directory);
    for (const std::string& name : nuclei_files(options.outputs, 0))
      check_writable(directory / name);
    earlier.hold(directory);
  });

  const double surveying = source->info().levels.size() > 1 ? 0.02 : 0.3;
  const Survey survey =
      survey_slide(runtime, source, full.info(), selection, for_stretch(options, 0, surveying));
  NucleiResult result;
  MeasureOptions measuring = options.measure;
  runtime.on_every_rank([&] {
    measuring.second_stain =
        choose_second_stain(path, survey.second_stain, options, result.warnings);
  });
  const Prepared slide = prepare(flow, full, target, survey, options);
  const Segmentation found = segment(slide, measuring.second_stain, selection, options);
  Table table = measure_nuclei(found.nuclei, slide.rgb, measuring);
  if (found.maps) table = with_confidence(table, *found.maps);
  std::optional<Result<std::vector<TableSummary>>> per_core;
  if (!selection.cores().empty()) {
    table = with_cores(table, selection.cores());
    per_core = flow.summarise_groups(table, "core", std::ssize(selection.cores()));
  }
  add_outputs(flow, found, table, full.size(), directory, options);
  const auto summary = flow.summarise(table);
  std::optional<Overlay> overlay;
  if (options.outputs.overlay) overlay.emplace(flow, full, found, survey);
  if (!options.dot_file.empty()) {
    runtime.on_first_rank([&] { save_text(options.dot_file, flow.to_dot(options.run)); });
  }

  RunOptions run = for_stretch(options, surveying, 1).run;
  if (!run.costs) run.costs = survey.costs;
  result.report = runtime.run(flow, run);
  result.report.include(survey.report);
  result.nuclei = summary.get().rows;
  runtime.on_first_rank([&] {
    std::vector<std::string> files = nuclei_files(options.outputs, result.nuclei);
    if (per_core) files.emplace_back(per_core_name);
    try {
      record.add_findings(measuring.second_stain, survey.glass, result.warnings);
      record.add_results(full.info(), slide.rgb.info(), survey.square_millimetres, summary.get(),
                         result.report);
      if (overlay) {
        save_picture(directory / overlay_name, overlay->draw().view());
        save_text(directory / page_name, report_page(record.json(), summary.get(), *overlay));
      }
      if (per_core)
        save_text(directory / per_core_name, per_core_table(selection.cores(), per_core->get()));
      result.report_json = record.save(directory, files);
    } catch (...) {
      earlier.restore(files);
      throw;
    }
  });
  result.report_json = runtime.from_first_rank(result.report_json);
  return result;
}

}  // namespace

NucleiResult analyse_nuclei(Runtime& runtime, const fs::path& slide, const fs::path& directory,
                            const NucleiOptions& options) {
  runtime.on_every_rank([&] { check_options(options); });
  if (options.resume) {
    std::string earlier;
    runtime.on_first_rank([&] { earlier = Record(slide, options).finished_in(directory); });
    earlier = runtime.from_first_rank(earlier);
    if (!earlier.empty()) return {Json::parse(earlier).at("nuclei"), true, {}, earlier};
  }
  return analyse(runtime, slide, directory, options);
}

}  // namespace tilewave
