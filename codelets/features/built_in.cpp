#include "tilewave/codelets/features/brown.hpp"
#include "tilewave/codelets/features/feature.hpp"
#include "tilewave/codelets/features/kernels.hpp"
#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/codelets/objects/shape.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/stain/deconvolve.hpp"

namespace tilewave {
namespace {

using namespace detail;
using Images = std::span<const ConstView>;
using Row = std::span<double>;

constexpr double density_unit = 1.0 / 128;
constexpr const char* density = "OD";

bool has_dab(const MeasureOptions& options) { return options.second_stain == SecondStain::dab; }

Image stain_of(const Image& rgb, const MeasureOptions& options, int index) {
  return stain_density(rgb, has_dab(options) ? haematoxylin_and_dab : haematoxylin_and_eosin,
                       index);
}

double mean_density(Object object, const ConstView& stain) {
  return density_unit * static_cast<double>(sum_of_channel<std::uint8_t>(object, stain, 0)) /
         static_cast<double>(area_of(object));
}

MeasurePart basic(const ImageInfo& objects, const Image& rgb, const MeasureOptions& /*options*/) {
  const Image levels = grey(rgb);
  return {{basic_columns(objects, levels.info()), std::bind_front(cpu::measure, objects)},
          {levels}};
}

MeasurePart dab(const ImageInfo& /*objects*/, const Image& rgb, const MeasureOptions& options) {
  if (!has_dab(options))
    throw UsageError("the feature dab needs a slide with DAB, and comes with each; leave it out");
  const auto kernel = [threshold = options.dab_threshold](Object object, Images images, Row row,
                                                          Scratch&) {
    row[0] = mean_density(object, images[0]);
    row[1] = row[0] >= threshold && is_brown(object, images[1]) ? 1 : 0;
  };
  return {{{{"dab_mean", density}, {"positive", "", ColumnType::boolean}},
           kernel,
           nullptr,
           {rim_width, 0}},
          {stain_of(rgb, options, 1), rgb}};
}

MeasurePart hull(const ImageInfo& objects, const Image& /*image*/,
                 const MeasureOptions& /*options*/) {
  const std::string unit = objects.mpp ? "um" : "px";
  const auto kernel = [pixel = objects.mpp.value_or(objects.scale)](Object object, Images, Row row,
                                                                    Scratch&) {
    RowWriter writer(row);
    describe_hull(object, pixel, writer);
  };
  return {{{{"convex_area_" + unit + '2', unit + '2'},
            "solidity",
            {"feret_max_" + unit, unit},
            {"feret_min_" + unit, unit}},
           kernel}};
}

void add_moments(const std::string& prefix, const std::string& unit, Columns& columns) {
  for (const std::string name : moment_names) {
    const bool is_level =
        name == "mean" || name == "median" || name == "min" || name == "max" || name == "sd";
    columns.emplace_back(prefix + name, is_level ? unit : "");
  }
}

MeasurePart surroundings(const ImageInfo& objects, const Image& rgb,
                         const MeasureOptions& options) {
  const PerAxis pixel = objects.mpp.value_or(objects.scale);
  if (options.ring_width > 1000 * std::min(pixel.x, pixel.y))
    throw UsageError("measure-nuclei: the ring is wider than 1000 pixels");
  Columns columns;
  for (const std::string part : {"nucleus_grey_", "ring_grey_", "ring_haematoxylin_",
                                 has_dab(options) ? "ring_dab_" : "ring_eosin_"}) {
    const char* unit = part.ends_with("grey_") ? "" : density;
    add_moments(part, unit, columns);
    add_moments(part + "gradient_", unit, columns);
    columns.append({{part + "edge_count", "", ColumnType::integer}, {part + "edge_share", ""}});
  }
  const RingShape ring(options.ring_width, pixel);
  const auto kernel = [ring](Object object, Images images, Row row, Scratch& scratch) {
    RowWriter writer(row);
    const Surroundings around = ring.around(object, images[0].box, scratch);
    const Edges levels(images[0].part(around.window), scratch);
    levels.describe(around.inside, 1, writer, scratch);
    levels.describe(around.ring, 1, writer, scratch);
    for (const ConstView& stain : images.subspan(1))
      Edges(stain.part(around.window), scratch)
          .describe(around.ring, density_unit, writer, scratch);
  };
  return {{columns, kernel, nullptr, ring.margin()},
          {grey(rgb), stain_of(rgb, options, 0), stain_of(rgb, options, 1)}};
}

MeasurePart texture(const ImageInfo& /*objects*/, const Image& rgb,
                    const MeasureOptions& /*options*/) {
  Columns columns;
  for (const char* name : texture_names) columns.emplace_back(std::string("haralick_") + name);
  const auto kernel = [](Object object, Images images, Row row, Scratch& scratch) {
    RowWriter writer(row);
    describe_texture(object, images[0], writer, scratch);
  };
  return {{columns, kernel}, {grey(rgb)}};
}

MeasurePart stains(const ImageInfo& /*objects*/, const Image& rgb, const MeasureOptions& options) {
  const auto kernel = [](Object object, Images images, Row row, Scratch&) {
    std::transform(images.begin(), images.end(), row.begin(),
                   std::bind_front(mean_density, object));
  };
  MeasurePart part{{Columns{ColumnInfo("haematoxylin_mean", density)}, kernel},
                   {stain_of(rgb, options, 0)}};
  if (has_dab(options)) return part;
  part.kernels.columns.emplace_back("eosin_mean", density);
  part.images.push_back(stain_of(rgb, options, 1));
  return part;
}

const Feature basic_feature({"basic", 1, basic});
const Feature dab_feature({"dab", 1, dab});
const Feature hull_feature({"hull", 5, hull});
const Feature surroundings_feature({"surroundings", 120, surroundings});
const Feature texture_feature({"texture", 24, texture});
const Feature stains_feature({"stains", 1, stains});

}  // namespace
}  // namespace tilewave
