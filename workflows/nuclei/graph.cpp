#include "tilewave/workflows/nuclei/graph.hpp"

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/study/table.hpp"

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
  std::optional<Image> channels;  ///< Of fluorescence, whose `scanned` is one channel.
};

/// The same pixels as another source. A workflow then decodes them again, and need not spill all
/// that it has made of them between two phases.
class SecondReading final : public ImageSource {
 public:
  explicit SecondReading(SourcePtr first) : ImageSource(first->info()), first_(std::move(first)) {}
  Index read(int level, const View& pixels, Scratch& scratch) const override {
    return first_->read(level, pixels, scratch);
  }
  Index read_halved(const View& pixels, Scratch& scratch) const override {
    return first_->read_halved(pixels, scratch);
  }

 private:
  SourcePtr first_;
};

/// Lossy files do not keep their fill quite black.
Image is_black(const Image& rgb) {
  return maximum(maximum(channel(rgb, 0), channel(rgb, 1)), channel(rgb, 2)) <= 24;
}

Image as_grey_rgb(const Image& levels) { return join_channels({levels, levels, levels}); }

Image levels_of(const Image& channels, const Survey& survey, const OpenedSlide& opened) {
  return fluorescence_levels(channel(channels, *opened.nuclear_channel), *survey.glow);
}

/// Another tool may have found nuclei in what looks like glass.
std::optional<Image> cells_to_work_on(Workflow& flow, const Survey& survey,
                                      const OpenedSlide& opened) {
  if (!survey.cells || opened.labels.source) return std::nullopt;
  return flow.read(memory_source(*survey.cells));
}

Prepared prepare_fluorescence(Workflow& flow, const Image& channels, const Survey& survey,
                              const OpenedSlide& opened) {
  const Image levels = levels_of(channels, survey, opened);
  const Image rgb = as_grey_rgb(levels);
  return {rgb, rgb, levels, cells_to_work_on(flow, survey, opened), channels};
}

Prepared prepare(Workflow& flow, const Image& scanned, const SourcePtr& target,
                 const Survey& survey, const OpenedSlide& opened) {
  const NucleiOptions& options = opened.options;
  const auto on_white_glass = [&](const Image& image) {
    return scale_colours(image, survey.glass.gains());
  };
  Image rgb = on_white_glass(scanned);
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
  slide.cells = cells_to_work_on(flow, survey, opened);
  if (slide.cells) slide.rgb = keep_where(slide.rgb, *slide.cells, 255);
  return slide;
}

Segmentation imported(Workflow& flow, const ImportedLabels& labels, const Image& rgb) {
  const Objects nuclei = objects_in(flow.read(labels.source, {.place = rgb.info()}), labels.kind);
  return {label(nuclei) > 0, nuclei};
}

Segmentation segment(Workflow& flow, const Prepared& slide, SecondStain second,
                     const OpenedSlide& opened) {
  const NucleiOptions& options = opened.options;
  const NucleiMethod method = options.chosen_method();
  return method == NucleiMethod::labels ? imported(flow, opened.labels, slide.rgb)
         : method == NucleiMethod::learned
             ? segment_by_network(slide.scanned, options.learned, slide.cells)
         : method == NucleiMethod::stain
             ? segment_by_stain(slide.rgb, options.stain, {second, slide.cells, slide.sample})
             : segment_morphologically(slide.rgb, options.morphological, slide.cells);
}

Image within_region(const Image& image, Size full, const std::optional<Box>& region) {
  return region ? crop(image, rescale(intersection(*region, Box::of(full)), full, image.size()))
                : image;
}

void add_outputs(Workflow& flow, const Image& mask, const NucleiTable& table, Size full,
                 const fs::path& directory, const NucleiOptions& options) {
  const NucleiOutputs& outputs = options.outputs;
  if (outputs.table) flow.write(table.all, directory / table_name, table.writing);
  if (outputs.geojson) {
    flow.write(outputs.all_geojson_columns ? table.all : table.basic,
               directory / geojson_name(outputs), {outputs.nuclei_per_file, table.writing.texts});
  }
  if (outputs.parquet) flow.write(table.all, directory / parquet_name, table.writing);
  if (outputs.labels)
    flow.write(within_region(label(table.nuclei), full, options.region), directory / labels_name);
  if (outputs.mask) flow.write(within_region(mask, full, options.region), directory / mask_name);
}

}  // namespace

NucleiGraph build_nuclei_graph(const OpenedSlide& opened, const Selection& selection,
                               const Survey& survey, const SourcePtr& target, SecondStain second,
                               const fs::path& directory) {
  const NucleiOptions& options = opened.options;
  Workflow flow;
  const Image full = flow.read(opened.source, {.mpp = options.mpp});
  const auto prepared = [&](const SourcePtr& source) {
    const Image read = read_at_working_size(flow, source, opened);
    return survey.glow ? prepare_fluorescence(flow, read, survey, opened)
                       : prepare(flow, read, target, survey, opened);
  };
  const Prepared slide = prepared(opened.source);
  const Prepared later =
      survey.patches ? prepared(std::make_shared<SecondReading>(opened.source)) : slide;
  const Segmentation found = segment(flow, slide, second, opened);
  const NucleiTable table = tabulate_nuclei(
      found, {slide.rgb, second, slide.channels, later.channels.value_or(later.rgb)}, selection,
      opened);
  const Image mask =
      options.chosen_method() == NucleiMethod::morphological ? found.mask : label(table.nuclei) > 0;
  add_outputs(flow, mask, table, full.size(), directory, options);

  const Table summarised = for_signatures(table.all);
  NucleiGraph graph{flow, slide.rgb.info(), flow.summarise(summarised)};
  if (!selection.cores().empty())
    graph.per_core = flow.summarise_groups(summarised, "core", std::ssize(selection.cores()));
  if (const auto& map = selection.annotations()) {
    graph.per_annotation =
        flow.summarise_groups(summarised, "annotation", std::ssize(map->names()));
    graph.per_class = flow.summarise_groups(summarised, "class", std::ssize(map->classes()));
  }
  const bool has_hot_spot = options.study.hot_spot_mm2 && second == SecondStain::dab;
  std::vector places{table.all["x"], table.all["y"]};
  if (has_hot_spot) places.push_back(table.all["positive"]);
  if (has_hot_spot || options.outputs.density) graph.places = flow.collect(tabulate(places));
  if (!survey.patches && !survey.glow) {
    const Image scanned = at_most_resolution(full, sample_mpp);
    graph.sample = flow.collect(slide.cells ? keep_where(scanned, *slide.cells, 255) : scanned);
  }
  if (options.outputs.overlay) {
    graph.overlay.emplace(flow, survey.glow ? as_grey_rgb(levels_of(full, survey, opened)) : full,
                          slide.rgb, mask, table, survey);
  }
  return graph;
}

}  // namespace tilewave::detail
