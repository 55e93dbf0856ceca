#include "tilewave/codelets/regions/regions.hpp"

#include <cstring>

#include "tilewave/codelets/filters/bell.hpp"
#include "tilewave/codelets/filters/kernels.hpp"
#include "tilewave/codelets/regions/forest.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Fields<RegionOptions> region_fields{
    Param<&RegionOptions::threshold>{
        "threshold", "regions merge if their mean colours are less far apart", 0, 500},
    Param<&RegionOptions::min_size>{
        "min-size", "smaller regions join their most similar neighbours, in pixels", 0, 1e15},
    Param<&RegionOptions::sigma>{"sigma", "of the blur that comes first, in pixels", 0, 5}};

/// With weights in 256ths, floats hold every sum of both passes exactly.
Node emit_blur(const Call& call) {
  HalfKernel weights{1};
  const std::vector<double> exact = half_bell(region_fields.options(call.arguments()).sigma);
  for (std::size_t away = 1; away < exact.size() && 256 * exact[away] >= 0.5; ++away) {
    weights.push_back(static_cast<float>(std::round(256 * exact[away]) / 256));
    weights[0] -= 2 * weights.back();
  }
  const Index radius = std::ssize(weights) - 1;
  if (radius == 0) return call.image();
  return call.emit(Stencil{call.image().format(),
                           {radius, radius},
                           {BorderRule::nearest},
                           std::bind_front(cpu::convolve_twice, weights),
                           bind_cuda<cuda::convolve_twice>(weights)});
}

Node emit_sweep(const Call& call) {
  const RegionOptions options = region_fields.options(call.arguments());
  const double threshold = options.threshold;
  const Likeness likeness{static_cast<int>(std::ceil(Likeness::parts * threshold * threshold))};
  return call.emit(MergeTree{
      std::bind_front(cpu::sweep_regions, likeness), bind_cuda<cuda::sweep_regions>(likeness),
      std::bind_front(regions_merge, likeness), options.min_size, compare_distances});
}

const Operation blur_step(step_of("fixed-point-blur", 1, 1.5, emit_blur,
                                  region_fields.parameters()));
const Operation sweep_step(step_of("regions", 2, 8, emit_sweep, region_fields.parameters()));

const Operation regions_operation({
    .name = "regions",
    .summary = "Divides an image into regions of similar colour, by the reduction sweep",
    .inputs = {{"image", {SampleType::uint8}}},
    .parameters = region_fields.parameters(),
    .cost = 15,
    .build =
        [](const Call& call) {
          // Sweeps at several thresholds then share their blur.
          const RegionOptions blur{.sigma = region_fields.options(call.arguments()).sigma};
          return sweep_step(
              {blur_step({call.image()}, region_fields.arguments(blur)), call.image()},
              call.arguments());
        },
});

Declaration of_regions(std::string name, std::string summary,
                       std::function<Node(const Call&)> build) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {{.name = "regions", .kind = NodeKind::regions}},
          .cost = 0.5,
          .build = std::move(build),
          .cpu_only = "regions lie in main memory, and there is nothing to compute"};
}

void write_id(const Region& region, std::byte* pixel) {
  if (region.id > INT32_MAX)
    throw Error(
        "there are more regions than int32 can number; raise the threshold or the minimum size");
  const auto id = static_cast<std::int32_t>(region.id);
  std::memcpy(pixel, &id, sizeof id);
}

void write_mean(int channels, const Region& region, std::byte* pixel) {
  const auto& [area, sums] = region.values;
  for (int channel = 0; channel < channels; ++channel)
    pixel[channel] = static_cast<std::byte>((2 * sums.at(channel) + area) / (2 * area));
}

void write_row(const ImageInfo& image, const Region& region, std::span<double> row) {
  const auto area = static_cast<double>(region.values.area);
  const auto mean = [area](Index sum) { return static_cast<double>(sum) / area; };
  const PerAxis centre =
      image.to_full_resolution({mean(region.sum_x) + 0.5, mean(region.sum_y) + 0.5});
  row[0] = centre.x - 0.5;
  row[1] = centre.y - 0.5;
  row[2] = area * image.scale.x * image.scale.y;
  for (int channel = 0; channel < image.format.channels; ++channel)
    row[3 + channel] = mean(region.values.sums.at(channel));
}

const Operation label_operation(
    of_regions("label-regions", "Paints each region with its id", [](const Call& call) {
      return call.emit(PaintRegions{{SampleType::int32, 1}, write_id});
    }));

const Operation mean_operation(
    of_regions("mean-colours", "Paints each region with its mean", [](const Call& call) {
      const PixelFormat format = call.input(0).info().format;
      return call.emit(PaintRegions{format, std::bind_front(write_mean, format.channels)});
    }));

const Operation measure_operation(of_regions(
    "measure-regions", "Measures the position, area and mean of each region", [](const Call& call) {
      const ImageInfo& image = call.input(0).info();
      std::vector<std::string> columns{"x", "y", "area"};
      for (int channel = 0; channel < image.format.channels; ++channel)
        columns.push_back("mean_intensity" +
                          (image.format.channels > 1 ? "_" + std::to_string(channel) : ""));
      return call.emit(MeasureRegions{columns, std::bind_front(write_row, image)});
    }));

}  // namespace

Regions find_regions(const Image& image, const RegionOptions& options) {
  return Regions(regions_operation({image}, region_fields.arguments(options)));
}

Image label(const Regions& regions) { return Image(label_operation({regions})); }
Image mean_colours(const Regions& regions) { return Image(mean_operation({regions})); }
Table measure(const Regions& regions) { return Table(measure_operation({regions})); }

}  // namespace tilewave
