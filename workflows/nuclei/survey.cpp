#include "tilewave/workflows/nuclei/survey.hpp"

#include "tilewave/schedulers/placement.hpp"
#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/overlay.hpp"

namespace tilewave::detail {
namespace {

/// A few nuclei wide, so that the mask of the largest slide takes about a megabyte.
constexpr double cell_micrometres = 16;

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

}  // namespace

Survey survey_slide(Runtime& runtime, const SourcePtr& source, const ImageInfo& full,
                    const NucleiOptions& options) {
  const Size cells = cells_for(*source, full);
  const Size panel = fit_within(full.size, overlay_side);
  Workflow flow;
  const auto reduced_to = [&](Size size) {
    Image image = flow.read(source, {.level = source->level_for(size)});
    if (source->level_for(cells) == source->level_for(panel)) {
      // One pass over that level serves both, which counts when the file has no pyramid.
      const Size both = hull(Box::of(cells), Box::of(panel)).size();
      image = resize_by_area(image, both.width, both.height);
    }
    return resize_by_area(image, size.width, size.height);
  };

  std::optional<Result<Raster>> tissue;
  std::optional<Result<Raster>> overview;
  std::optional<Result<Raster>> shares;
  if (options.tissue_mask) {
    const Image mask = tissue_mask(reduced_to(cells));
    tissue = flow.collect(mask);
    shares = flow.collect(resize_by_area(mask, panel.width, panel.height));
  }
  if (tissue || options.outputs.overlay || runtime.ranks() > 1)
    overview = flow.collect(reduced_to(panel));
  RunOptions run = options.run;
  run.trace.clear();
  run.tile = tile_for(*source, cells, run.tile);
  Survey survey{.report = runtime.run(flow, run)};
  if (tissue) survey.tissue = tissue->get();
  if (!overview) return survey;

  survey.overview = overview->get();
  Overview seen{full.size, overview->get(), shares ? shares->get() : Raster(panel, grey_format)};
  if (!shares) fill_pixels(seen.tissue.view(), Box::of(panel), Pixel(grey_format, 255));
  runtime.on_every_rank([&] {
    CostMap costs = options.cost(seen);
    if (tissue) costs.keep_where(tissue->get());
    survey.costs = std::make_shared<const CostMap>(std::move(costs));
  });
  return survey;
}

}  // namespace tilewave::detail
