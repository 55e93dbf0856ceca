#include "tilewave/workflows/nuclei/survey.hpp"

#include "tilewave/schedulers/placement.hpp"
#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/bright_field.hpp"
#include "tilewave/workflows/nuclei/overlay.hpp"
#include "tilewave/workflows/nuclei/patches.hpp"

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
  return gains && (asked == 0 || asked > small) ? in_stored_tiles(small, source.info().stored_tile)
                                                : asked;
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

  const bool is_sampled = is_worth_sampling(full) && (options.method == NucleiMethod::stain ||
                                                      options.normalisation != Normalisation::none);
  const bool has_cells = options.tissue_mask || !selection.areas().empty();
  std::optional<Result<Raster>> tissue;
  std::optional<Result<Raster>> shares;
  if (options.tissue_mask || is_sampled) {
    const Image mask = tissue_mask(reduced_to(cells));
    tissue = flow.collect(mask);
    if (options.tissue_mask) shares = flow.collect(resize_by_area(mask, panel.width, panel.height));
  }
  const Result<Raster> overview = flow.collect(reduced_to(panel));
  RunOptions run = options.run;
  run.trace.clear();
  run.tile = tile_for(*source, cells, run.tile);
  Survey survey{.report = runtime.run(flow, run)};

  const Raster worked = options.tissue_mask ? tissue->get() : all_set(cells, binary_format);
  survey.square_millimetres = selection.pixels_in(worked) * full.mpp->x * full.mpp->y / 1e6;
  if (has_cells) {
    survey.cells = selection.areas().empty()
                       ? worked
                       : set_in_both(worked, selection.cells_near(cells, selection_margin));
  }
  if (is_sampled) survey.patches = sample_patches(source, full, tissue->get(), run.skip_bad_tiles);

  survey.overview = overview.get();
  const Overview seen{full.size, overview.get(),
                      shares ? shares->get() : all_set(panel, grey_format)};
  runtime.on_every_rank([&] {
    check_bright_field(source->info().path, overview.get(), options);
    CostMap costs = options.cost(seen);
    if (survey.cells) costs.keep_where(*survey.cells);
    survey.costs = std::make_shared<const CostMap>(std::move(costs));
  });
  return survey;
}

}  // namespace tilewave::detail
