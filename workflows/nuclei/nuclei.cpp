#include "tilewave/workflows/nuclei/nuclei.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/cores/per_core.hpp"
#include "tilewave/workflows/nuclei/analysis.hpp"
#include "tilewave/workflows/nuclei/cohort/summary.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/overlay.hpp"
#include "tilewave/workflows/nuclei/page.hpp"
#include "tilewave/workflows/nuclei/record.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"
#include "tilewave/workflows/nuclei/stains.hpp"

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

/// The files go to `directory`. Only the first rank has a record, which this completes.
NucleiResult analyse(Runtime& runtime, const OpenedSlide& opened, const Selection& selection,
                     const fs::path& directory, std::optional<Record>& record,
                     const std::function<void(std::string)>& save_dot) {
  const SourcePtr& source = opened.source;
  const NucleiOptions& options = opened.options;
  const fs::path& path = source->info().path;
  Workflow flow;
  const Image full = flow.read(source, {.mpp = options.mpp});
  SourcePtr target;
  runtime.on_every_rank([&] { target = open_target(options); });

  const double surveying = source->info().levels.size() > 1 ? 0.02 : 0.3;
  const Survey survey =
      survey_slide(runtime, source, full.info(), selection, for_stretch(options, 0, surveying));
  NucleiResult result{.warnings = opened.warnings};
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
    runtime.on_first_rank([&] { save_dot(flow.to_dot(options.run)); });
  }

  RunOptions run = for_stretch(options, surveying, 1).run;
  if (!run.costs) run.costs = survey.costs;
  result.report = runtime.run(flow, run);
  result.report.include(survey.report);
  result.nuclei = summary.get().rows;
  runtime.on_first_rank([&] {
    record->add_findings(measuring.second_stain, survey.glass, result.warnings);
    record->add_results(full.info(), slide.rgb.info(), survey.square_millimetres, summary.get(),
                        result.report);
    if (overlay) {
      save_picture(directory / overlay_name, overlay->draw().view());
      save_text(directory / page_name, report_page(record->json(), summary.get(), *overlay));
    }
    if (per_core)
      save_text(directory / per_core_name, per_core_table(selection.cores(), per_core->get()));
  });
  for (std::string& warning : result.warnings) warning.insert(0, path.string() + ": ");
  return result;
}

NucleiResult analyse_and_publish(Runtime& runtime, const OpenedSlide& slide,
                                 const fs::path& directory, std::optional<Record>& record,
                                 const NextDirectory& next) {
  const NucleiOptions& options = slide.options;
  const SourceInfo& file = slide.source->info();
  Selection selection;
  runtime.on_every_rank([&] { selection = Selection(file.path, file.levels[0].size, options); });
  OutputDirectory beside;
  std::optional<PendingResults> pending;
  runtime.on_first_rank([&] {
    for (const fs::path& other : {options.dot_file, options.run.trace}) {
      if (other.has_parent_path() && resolved(other.parent_path()) == resolved(directory))
        beside.create(directory);
    }
    for (const std::string& name : nuclei_files(options.outputs, 0)) {
      if (fs::exists(directory)) check_writable(directory / name);
    }
    pending.emplace(directory);
  });
  const std::string hidden = runtime.from_first_rank(pending ? pending->hidden().string() : "");
  // Users know the files by the names that they are to get.
  const auto as_published = [&](std::string text) {
    boost::replace_all(text, hidden, directory.string());
    return text;
  };
  try {
    NucleiResult result = analyse(runtime, slide, selection, hidden, record, [&](std::string dot) {
      save_text(options.dot_file, as_published(std::move(dot)));
    });
    runtime.on_first_rank([&] {
      std::vector<std::string> files = nuclei_files(options.outputs, result.nuclei);
      if (!selection.cores().empty()) files.emplace_back(per_core_name);
      pending->publish(*record, files, next, result);
    });
    result.report_json = runtime.from_first_rank(result.report_json);
    result.directory = runtime.from_first_rank(result.directory);
    result.earlier_results = runtime.from_first_rank(result.earlier_results);
    return result;
  } catch (const UsageError& error) {
    throw UsageError(as_published(error.what()));
  } catch (const Error& error) {
    throw Error(as_published(error.what()));
  }
}

}  // namespace

NucleiResult detail::analyse_slide(Runtime& runtime, const fs::path& slide,
                                   const fs::path& directory, const NucleiOptions& options,
                                   const NextDirectory& next) {
  OpenedSlide opened;
  runtime.on_every_rank([&] {
    check_options(options);
    opened = open_slide(slide, options);
  });
  std::optional<Record> record;
  std::string finished;
  runtime.on_first_rank([&] {
    check_inputs_survive(inputs_of(slide, options), outputs_in(directory, options));
    record.emplace(opened.source->info(), opened.options);
    if (options.resume && record->is_finished_in(directory)) finished = record->refresh(directory);
  });
  finished = runtime.from_first_rank(finished);
  if (finished.empty()) return analyse_and_publish(runtime, opened, directory, record, next);
  return {.nuclei = Json::parse(finished).at("nuclei"),
          .was_finished = true,
          .report_json = finished,
          .directory = directory};
}

NucleiResult analyse_nuclei(Runtime& runtime, const fs::path& slide, const fs::path& directory,
                            const NucleiOptions& options) {
  return analyse_slide(runtime, slide, directory, options, nullptr);
}

}  // namespace tilewave
