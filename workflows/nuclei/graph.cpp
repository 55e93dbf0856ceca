#include "tilewave/workflows/nuclei/graph.hpp"

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/cores/per_core.hpp"
#include "tilewave/workflows/nuclei/files.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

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
                 const OpenedSlide& opened) {
  const NucleiOptions& options = opened.options;
  const SourcePtr& labels = opened.labels.source;
  const auto on_white_glass = [&](const Image& image) {
    return scale_colours(image, survey.glass.gains());
  };
  Image rgb = on_white_glass(labels ? at_size(full, labels->info().levels[0].size)
                                    : at_resolution(full, options));
  const auto pixels_of = [&](const Raster& cells) {
    return resize(flow.read(memory_source(cells)), rgb.size(), Sampling::nearest);
  };
  if (survey.unscanned)
    rgb = select(is_black(rgb) & pixels_of(*survey.unscanned), maximum(rgb, 255), rgb);
  // Ink and fill beside the tissue must not sway the statistics.
  Prepared slide{rgb,
                 survey.patches ? on_white_glass(at_resolution(flow.read(survey.patches), options))
                                : select(pixels_of(survey.tissue), rgb, maximum(rgb, 255)),
                 rgb};
  if (options.normalisation != Normalisation::none) {
    const auto normalise =
        options.normalisation == Normalisation::reinhard ? normalise_reinhard : normalise_macenko;
    NormaliseOptions how{.sample = slide.sample};
    if (target) how.target = flow.read(target, {.level = target->level_for({2048, 2048})});
    slide = {normalise(slide.rgb, how), normalise(slide.sample, how), rgb};
  }
  // Another tool may have found nuclei in what looks like glass.
  if (survey.cells && !labels) {
    slide.cells = flow.read(memory_source(*survey.cells));
    slide.rgb = keep_where(slide.rgb, *slide.cells, 255);
  }
  return slide;
}

Segmentation imported(Workflow& flow, const ImportedLabels& labels, const Image& rgb) {
  const Objects nuclei = objects_in(flow.read(labels.source, {.place = rgb.info()}), labels.kind);
  return {label(nuclei) > 0, nuclei};
}

Segmentation segment(Workflow& flow, const Prepared& slide, SecondStain second,
                     const Selection& selection, const OpenedSlide& opened) {
  const NucleiOptions& options = opened.options;
  const NucleiMethod method = options.chosen_method();
  Segmentation found =
      method == NucleiMethod::labels ? imported(flow, opened.labels, slide.rgb)
      : method == NucleiMethod::learned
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

}  // namespace

NucleiGraph build_nuclei_graph(const OpenedSlide& opened, const Selection& selection,
                               const Survey& survey, const SourcePtr& target, SecondStain second,
                               const fs::path& directory) {
  const NucleiOptions& options = opened.options;
  Workflow flow;
  const Image full = flow.read(opened.source, {.mpp = options.mpp});
  MeasureOptions measuring = options.measure;
  measuring.second_stain = second;
  const Prepared slide = prepare(flow, full, target, survey, opened);
  const Segmentation found = segment(flow, slide, second, selection, opened);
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
  return {flow, slide.rgb.info(), summary, per_core, overlay};
}

}  // namespace tilewave::detail
