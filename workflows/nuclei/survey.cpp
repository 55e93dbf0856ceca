#include "tilewave/workflows/nuclei/survey.hpp"

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/overlay.hpp"

namespace tilewave::detail {
namespace {

/// A few nuclei wide, so that the mask of the largest slide takes about a megabyte.
constexpr double cell_micrometres = 16;

Size cells_for(const ImageInfo& full) {
  const auto along = [](Index pixels, double mpp) {
    const auto cells = std::ceil(static_cast<double>(pixels) * mpp / cell_micrometres);
    return std::clamp<Index>(saturate<std::int32_t>(cells), 1, pixels);
  };
  return {along(full.size.width, full.mpp->x), along(full.size.height, full.mpp->y)};
}

}  // namespace

Survey survey_slide(Runtime& runtime, const SourcePtr& source, const ImageInfo& full,
                    const NucleiOptions& options) {
  const Size cells = cells_for(full);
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
  if (options.tissue_mask) tissue = flow.collect(tissue_mask(reduced_to(cells)));
  if (options.outputs.overlay) overview = flow.collect(reduced_to(panel));
  Survey survey{.report = runtime.run(flow, options.run)};
  if (tissue) survey.tissue = tissue->get();
  if (overview) survey.overview = overview->get();
  return survey;
}

}  // namespace tilewave::detail
