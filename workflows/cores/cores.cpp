#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "tilewave/io/eight_bits.hpp"
#include "tilewave/opencv.hpp"
#include "tilewave/workflows/cores/steps.hpp"

namespace tilewave {
namespace {

using namespace detail;

constexpr double overview_side = 1280;

Image overview_of(Workflow& flow, const SourcePtr& source) {
  const ImageInfo& full = source->info().levels[0];
  if ((full.format != rgb_format && full.format != grey_format) || full.size.depth > 1) {
    throw Error(fmt::format(
        "{}: it has {} pixels of {}; cores needs a flat bright-field image in RGB or 8-bit grey",
        source->info().path.string(), to_string(full.size), to_string(full.format)));
  }
  const double scale = std::min(
      1.0, overview_side / static_cast<double>(std::max(full.size.width, full.size.height)));
  const auto scaled = [scale](Index pixels) {
    return std::max<Index>(1, std::llround(scale * static_cast<double>(pixels)));
  };
  const Size size{scaled(full.size.width), scaled(full.size.height)};
  const Image small = resize_by_area(flow.read(source, {.level = source->level_for(size)}),
                                     size.width, size.height);
  return small.format() == rgb_format ? small : join_channels({small, small, small});
}

Image darkest_colour(const Image& rgb) {
  return minimum(minimum(channel(rgb, 0), channel(rgb, 1)), channel(rgb, 2));
}

/// The overview, and what on it is no tissue.
struct FirstLook {
  Raster overview;
  Glass glass;
  Raster marks;  ///< Pen, and black fill.
  Report report;
};

FirstLook look_at(Runtime& runtime, Workflow& flow, const Image& overview, RunOptions run) {
  const Tissue tissue = find_tissue(overview);
  const auto picture = flow.collect(overview);
  const auto glass = flow.collect(tissue.glass);
  const auto fill = flow.collect(tissue.unscanned);
  // A whole core may have the hue of an ink, but is paler.
  const Image pen = tissue.pen & dilate(cast(darkest_colour(overview), SampleType::float32) / 0.45 <
                                            quantile(overview, 0.9),
                                        square(3));
  const auto marks = flow.collect(tissue.unscanned | pen);
  const auto stained = flow.collect(sum(tissue.mask));
  const auto inked = flow.collect(sum(pen));
  run.trace.clear();
  const Report report = runtime.run(flow, run);
  // Where little else has a colour, as in a grey scan, what looks like black ink is the cores.
  const bool has_pen = 4 * stained.get()[0] > inked.get()[0];
  return {picture.get(), Glass::of(glass.get()), (has_pen ? marks : fill).get(), report};
}

/// The darkest colour of each pixel, as if the glass were white and all else on it were tissue.
Image darkest_of(Workflow& flow, const FirstLook& look) {
  const std::array<double, 3> gains = look.glass.gains();
  const Image rgb = scale_colours(flow.read(memory_source(look.overview)), gains);
  const auto level = [&](int colour) { return look.glass.colour.at(colour) * gains.at(colour); };
  const double glass = std::min({level(0), level(1), level(2)});
  const Image darkest = darkest_colour(rgb);
  const Image clean =
      select(flow.read(memory_source(look.marks)), maximum(darkest, glass), darkest);
  // Beside white fill, the glass itself would be darker than what is near it.
  return look.glass.is_seen ? minimum(clean, glass) : clean;
}

/// Darker than the glass nearby, which is what remains when all of a core's size is closed over.
Image tissue_of(const Image& darkest, double contrast) {
  const Index length = std::max(darkest.size().width, darkest.size().height) / 6 * 2 + 1;
  const auto closed_along = [&](Size line) {
    return close(gaussian(darkest, 2), StructuringElement(Array(line, std::vector(length, 1.0))));
  };
  const Image across = closed_along({length, 1});
  const Image down = closed_along({1, length});
  const Image glass = minimum(across, down);
  // The edge of a coverslip is dark all along one axis.
  const Image shadow = dilate(maximum(across, down) - glass > 20, square(8));
  return (glass - gaussian(darkest, 1) >= contrast) & ~shadow;
}

void draw(const std::vector<Core>& cores, Raster& picture) {
  cv::Mat canvas = mat_of(picture.view());
  const auto centre = [](const Core& core) { return cv::Point(cvFloor(core.x), cvFloor(core.y)); };
  for (const Core& core : cores) {
    cv::circle(canvas, centre(core), cvRound(core.radius), {220, 0, 0});
    for (const Core& other : cores) {
      const bool follows = other.row >= core.row && other.column >= core.column &&
                           other.row + other.column == core.row + core.column + 1;
      if (follows) cv::line(canvas, centre(core), centre(other), {0, 0, 220});
    }
  }
}

}  // namespace

Forecast forecast_cores(Runtime& runtime, const std::filesystem::path& slide, int ranks,
                        const CoreOptions& options) {
  Workflow flow;
  runtime.on_every_rank([&] {
    const Image overview = overview_of(flow, in_eight_bits(open_image(slide, options.open)));
    flow.collect(distance(fill_holes(find_tissue(overview).mask)));
  });
  return runtime.forecast(flow, ranks, options.run);
}

FoundCores find_cores(Runtime& runtime, const std::filesystem::path& slide,
                      const CoreOptions& options) {
  Workflow reading;
  std::optional<Image> overview;
  double scale = 1;
  runtime.on_every_rank([&] {
    if (!(options.contrast >= 1 && options.contrast <= 255))
      throw UsageError(fmt::format("contrast must be from 1 to 255, not {}", options.contrast));
    const SourcePtr source = in_eight_bits(open_image(slide, options.open));
    overview = overview_of(reading, source);
    scale = static_cast<double>(source->info().levels[0].size.width) /
            static_cast<double>(overview->size().width);
    if (options.radius &&
        !(*options.radius >= 3 * scale && *options.radius <= overview_side * scale)) {
      throw UsageError(
          fmt::format("radius must be from {:.0f} to {:.0f} pixels for this image, not {}",
                      std::ceil(3 * scale), std::floor(overview_side * scale), *options.radius));
    }
  });
  const FirstLook look = look_at(runtime, reading, *overview, options.run);
  Workflow flow;
  const Image tissue = tissue_of(darkest_of(flow, look), options.contrast);
  const Image solid = fill_holes(tissue);
  const auto mask = flow.collect(tissue);
  const auto depths = flow.collect(distance(solid));
  const auto pieces = flow.collect(label(solid));
  if (!options.dot_file.empty())
    runtime.on_first_rank([&] { save_text(options.dot_file, flow.to_dot(options.run)); });
  RunOptions run = options.run;
  run.progress = nullptr;  // Reading was most of the work.
  FoundCores found{.report = runtime.run(flow, run)};
  found.report.include(look.report);
  found.picture = look.overview;

  const double radius =
      options.radius ? *options.radius / scale : typical_radius(depths.get(), pieces.get());
  if (radius > 0) found.cores = place_discs(mask.get(), radius);
  number_on_lattice(found.cores);
  if (!options.radius) widen_to_glass(found.cores, mask.get());
  draw(found.cores, found.picture);
  for (Core& core : found.cores) {
    const PerAxis centre = overview->info().to_full_resolution({core.x, core.y});
    core = {core.row, core.column, centre.x, centre.y, core.radius * scale};
  }
  return found;
}

}  // namespace tilewave
