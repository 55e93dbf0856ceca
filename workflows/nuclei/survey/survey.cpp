#include "tilewave/workflows/nuclei/survey/survey.hpp"

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/report/overlay.hpp"
#include "tilewave/workflows/nuclei/survey/bright_field.hpp"
#include "tilewave/workflows/nuclei/survey/patches.hpp"
#include "tilewave/workflows/nuclei/survey/stains.hpp"

namespace tilewave::detail {
namespace {

/// A few nuclei wide, so that the mask of the largest slide takes about a megabyte.
constexpr double cell_micrometres = 16;
/// Cells that are worked on around a selection, so that its nuclei are those of the whole slide.
constexpr Index selection_margin = 8;

Size cells_for(const ImageSource& source, const ImageInfo& full) {
  const auto of_size = [&](double micrometres) {
    const auto along = [&](Index pixels, double mpp) {
      const auto cells = std::ceil(static_cast<double>(pixels) * mpp / micrometres);
      return std::clamp<Index>(saturate<std::int32_t>(cells), 1, pixels);
    };
    return Size{along(full.size.width, full.mpp->x), along(full.size.height, full.mpp->y)};
  };
  // Slightly larger cells are better than reading a level of four times the pixels.
  const Size level = source.info().levels[source.level_for(of_size(1.1 * cell_micrometres))].size;
  return intersection(Box::of(of_size(cell_micrometres)), Box::of(level)).size();
}

/// All ranks wait for the survey, and the overview of a large slide has few tiles of the usual
/// size.
Index tile_for(const ImageSource& source, Size cells, Index asked) {
  constexpr Index small = 256;
  const bool gains = source.info().levels.size() > 1 && source.info().stored_tile <= small &&
                     cells.pixels() > 16 * small * small;
  return gains && (asked == 0 || asked > small) ? source.info().in_stored_tiles(small) : asked;
}

Raster all_set(Size size, PixelFormat format) {
  Raster pixels(size, format);
  fill_pixels(pixels.view(), Box::of(size), Pixel(format, 255));
  return pixels;
}

Raster set_in_both(Raster first, const Raster& second) {
  for (Index y = 0; y < first.size().height; ++y) {
    for (Index word = 0; word < divide_up(first.size().width, word_bits); ++word)
      first.view().row<Word>(y)[word] &= second.view().row<Word>(y)[word];
  }
  return first;
}

bool has_any(const Raster& cells) {
  const std::optional<Pixel> all = uniform_value(cells.view());
  return !all || !all->is_zero();
}

/// The overview of a large slide blends its stains, so that takes a look at the patches.
std::optional<SecondStain> stain_in_patches(Runtime& runtime, Survey& survey, RunOptions run) {
  Workflow flow;
  const auto thinned = flow.collect(thin_out(flow.read(survey.patches), 1 << 16));
  run.progress = nullptr;
  survey.report.include(runtime.run(flow, run));
  return detect_second_stain(thinned.get(), all_set(thinned.get().size(), grey_format));
}

}  // namespace

Survey survey_slide(Runtime& runtime, const SourcePtr& source, const ImageInfo& full,
                    const Selection& selection, const NucleiOptions& options) {
  const Size cells = cells_for(*source, full);
  const Size panel = fit_within(full.size, overlay_side);
  Workflow flow;
  const auto reduced_to = [&](Size size) {
    Image image = flow.read(source, {source->level_for(size), options.mpp});
    if (source->level_for(cells) == source->level_for(panel)) {
      // One pass over that level serves both, which counts when the file has no pyramid.
      const Size both = hull(Box::of(cells), Box::of(panel)).size();
      image = resize_by_area(image, both.width, both.height);
    }
    return resize_by_area(image, size.width, size.height);
  };

  const Tissue tissue = find_tissue(reduced_to(cells));
  const auto mask = flow.collect(tissue.mask);
  const auto shares = flow.collect(tissue.shares);
  const auto unscanned = flow.collect(tissue.unscanned);
  const auto glass = flow.collect(tissue.glass);
  const auto panel_mask = flow.collect(resize_by_area(tissue.mask, panel.width, panel.height));
  const auto overview = flow.collect(reduced_to(panel));
  RunOptions run = options.run;
  run.trace.clear();
  run.tile = tile_for(*source, cells, run.tile);
  Survey survey{.report = runtime.run(flow, run)};
  survey.tissue = mask.get();
  survey.glass = Glass::of(glass.get());
  survey.overview = overview.get();
  if (has_any(unscanned.get())) survey.unscanned = unscanned.get();

  survey.square_millimetres =
      selection.pixels_in(options.tissue_mask ? shares.get() : all_set(cells, grey_format)) *
      full.mpp->x * full.mpp->y / 1e6;
  if (options.tissue_mask) survey.cells = survey.tissue;
  if (!selection.areas().empty()) {
    const Raster near = selection.cells_near(cells, selection_margin);
    survey.cells = options.tissue_mask ? set_in_both(near, survey.tissue) : near;
  }
  if (is_worth_sampling(full))
    survey.patches = sample_patches(source, full, survey.tissue, run.skip_bad_tiles);
  survey.second_stain = survey.patches ? stain_in_patches(runtime, survey, run)
                                       : detect_second_stain(survey.overview, panel_mask.get());

  const Overview seen{full.size, overview.get(),
                      options.tissue_mask ? panel_mask.get() : all_set(panel, grey_format),
                      options.chosen_method() == NucleiMethod::learned};
  runtime.on_every_rank([&] {
    check_bright_field(source->info().path, overview.get(), options);
    CostMap costs = options.cost(seen);
    if (survey.cells) costs.keep_where(*survey.cells);
    survey.costs = std::make_shared<const CostMap>(std::move(costs));
  });
  return survey;
}

}  // namespace tilewave::detail
