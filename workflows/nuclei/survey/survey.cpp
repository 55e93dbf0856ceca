#include "tilewave/workflows/nuclei/survey/survey.hpp"

#include "tilewave/opencv.hpp"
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

/// What the low levels show, of either kind of slide.
struct FirstLook {
  Image mask;
  Image shares;
  Image sampled;  ///< The cells that patches are taken from.
  Image overview;
  std::optional<Tissue> stained;
};

FirstLook look_at_stains(const Image& cells, const Image& panel) {
  const Tissue tissue = find_tissue(cells);
  return {tissue.mask, tissue.shares, tissue.mask, panel, tissue};
}

/// From 0 at the background, to 1 where nuclei are densest.
Image relative(const Image& glow) {
  const Image above = glow - quantile(glow, 0.02);
  return above / quantile(above, 0.9995);
}

/// Only where nuclei glow is tissue to be seen.
FirstLook look_at_glow(const Image& cells, const Image& panel, bool is_large) {
  const Image level = relative(cells);
  const Image tissue = close(level > 0.1, octagon(4));
  const Image grey = cast(sqrt(clamp(relative(panel), 0, 1)) * 255, SampleType::uint8);
  // A small image may have no background, by which to tell what can be skipped.
  return {is_large ? dilate(level > 0.02, octagon(3)) | tissue : tissue | ~tissue,
          cast(tissue, SampleType::uint8) * 255, tissue, join_channels({grey, grey, grey})};
}

/// Pen hides what is under it, so that counts as tissue where there is some on both sides.
Image pen_over_tissue(const Tissue& tissue) {
  constexpr int margin = 2;
  return erode(tissue.pen, octagon(margin)) & close(tissue.shares > 0, octagon(48));
}

Image channel_in_view(const Image& image, const OpenedSlide& slide) {
  return slide.nuclear_channel ? cast(channel(image, *slide.nuclear_channel), SampleType::float32)
                               : image;
}

Result<Raster> ask_for_sample(Workflow& flow, const Image& image, const OpenedSlide& slide) {
  return flow.collect(at_most_resolution(channel_in_view(image, slide), sample_mpp));
}

/// The overview of a large slide blends its stains, so that takes a look at the patches.
void look_at_patches(Runtime& runtime, const OpenedSlide& slide, Survey& survey, RunOptions run) {
  Workflow flow;
  const Image patches = flow.read(survey.patches);
  const auto thinned = flow.collect(thin_out(patches, 1 << 16));
  const auto sample = ask_for_sample(flow, patches, slide);
  run.progress = nullptr;
  survey.report.include(runtime.run(flow, run));
  survey.sample = sample.get();
  if (slide.nuclear_channel) return;
  survey.second_stain =
      detect_second_stain(thinned.get(), all_set(thinned.get().size(), grey_format));
}

void measure_selection(Survey& survey, const Selection& selection, const Raster& shares,
                       PerAxis mpp) {
  if (!selection.annotations()) {
    survey.square_millimetres = selection.pixels_in(shares) * mpp.x * mpp.y / 1e6;
    return;
  }
  survey.annotated_areas = selection.annotated_areas(shares, mpp);
  for (const AnnotatedArea& area : survey.annotated_areas)
    survey.square_millimetres += area.tissue_mm2;
}

void estimate_costs(Survey& survey, Size full, const Raster& worked_on,
                    const NucleiOptions& options) {
  Overview seen{full, survey.overview, worked_on, options.chosen_method() == NucleiMethod::learned};
  // To a cost function, nuclei are dark.
  if (survey.glow) cv::bitwise_not(mat_of(seen.rgb.view()), mat_of(seen.rgb.view()));
  CostMap costs = options.cost(seen);
  if (survey.cells) costs.keep_where(*survey.cells);
  survey.costs = std::make_shared<const CostMap>(std::move(costs));
}

}  // namespace

Survey survey_slide(Runtime& runtime, const OpenedSlide& slide, const Selection& selection,
                    RunOptions run) {
  const SourcePtr& source = slide.source;
  const NucleiOptions& options = slide.options;
  Workflow flow;
  const Image whole = flow.read(source, {.mpp = options.mpp});
  const ImageInfo& full = whole.info();
  const Size cells = cells_for(*source, full);
  const Size panel = fit_within(full.size, overlay_side);
  const auto reduced_to = [&](Size size) {
    Image image = channel_in_view(flow.read(source, {source->level_for(size), options.mpp}), slide);
    if (source->level_for(cells) == source->level_for(panel)) {
      // One pass over that level serves both, which counts when the file has no pyramid.
      const Size both = hull(Box::of(cells), Box::of(panel)).size();
      image = resize_by_area(image, both.width, both.height);
    }
    return resize_by_area(image, size.width, size.height);
  };

  const bool is_large = is_worth_sampling(full);
  const FirstLook look = slide.nuclear_channel
                             ? look_at_glow(reduced_to(cells), reduced_to(panel), is_large)
                             : look_at_stains(reduced_to(cells), reduced_to(panel));
  const auto mask = flow.collect(look.mask);
  const auto shares = flow.collect(look.shares);
  const auto sampled = flow.collect(look.sampled);
  const auto panel_mask =
      flow.collect(cells.width < panel.width / 4
                       ? resize(cast(look.mask, SampleType::uint8) * 255, panel, Sampling::nearest)
                       : resize_by_area(look.mask, panel.width, panel.height));
  const auto overview = flow.collect(look.overview);
  std::optional<Result<Raster>> sample;
  std::optional<Result<Raster>> unscanned;
  std::optional<Result<Raster>> inked;
  std::optional<Result<std::vector<double>>> glass;
  if (!is_large && !look.stained) sample = ask_for_sample(flow, whole, slide);
  if (look.stained) {
    unscanned = flow.collect(look.stained->unscanned);
    inked = flow.collect(pen_over_tissue(*look.stained));
    glass = flow.collect(look.stained->glass);
  }
  run.trace.clear();
  run.tile = tile_for(*source, cells, run.tile);
  Survey survey{.report = runtime.run(flow, run)};
  survey.tissue = mask.get();
  survey.overview = overview.get();
  if (look.stained) {
    survey.glass = Glass::of(glass->get());
    if (has_any(unscanned->get())) survey.unscanned = unscanned->get();
    const double under_pen = cv::sum(to_mat(inked->get().view()))[0];
    survey.pen_fraction = under_pen / (under_pen + cv::sum(to_mat(shares.get().view()))[0]);
  }

  measure_selection(survey, selection,
                    options.tissue_mask ? shares.get() : all_set(cells, grey_format), *full.mpp);
  if (options.tissue_mask) survey.cells = survey.tissue;
  if (!selection.is_whole_slide()) {
    const Raster near = selection.cells_near(cells, selection_margin);
    survey.cells = options.tissue_mask ? set_in_both(near, survey.tissue) : near;
  }
  if (is_large) {
    survey.patches = sample_patches(source, full, sampled.get(), run.skip_bad_tiles);
    look_at_patches(runtime, slide, survey, run);
  } else if (look.stained) {
    survey.second_stain = detect_second_stain(survey.overview, panel_mask.get());
  } else {
    survey.sample = sample->get();
  }
  runtime.on_every_rank([&] {
    if (look.stained) {
      check_bright_field(source->info().path, survey.overview, options);
    } else {
      check_dark_field(source->info().path, survey.sample);
      survey.glow = GlowRange::of(survey.sample);
    }
    estimate_costs(survey, full.size,
                   options.tissue_mask ? panel_mask.get() : all_set(panel, grey_format), options);
  });
  return survey;
}

}  // namespace tilewave::detail
