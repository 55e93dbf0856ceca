#include "tilewave/codelets/features/stained.hpp"

#include "tilewave/codelets/features/brown.hpp"
#include "tilewave/codelets/features/kernels.hpp"
#include "tilewave/codelets/objects/features.hpp"
#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/codelets/objects/shape.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/stain/deconvolve.hpp"

namespace tilewave {
namespace {

using namespace detail;

constexpr double density_unit = 1.0 / 128;

/// Its images are the grey, the second stain, for full features the haematoxylin, and for DAB the
/// colours.
class Measurer {
 public:
  Measurer(const Call& call, const MeasureOptions& options)
      : info_(call.input(0).info()),
        is_full_(options.features == Features::full),
        has_dab_(options.second_stain == SecondStain::dab),
        dab_threshold_(options.dab_threshold) {
    if (!info_.mpp) info_.mpp = call.image(1).info().mpp;
    columns_ = basic_columns(info_, 1);
    basic_count_ = columns_.size();
    if (has_dab_) columns_.insert(columns_.end(), {"dab_mean", "positive"});
    if (!is_full_) return;
    const PerAxis pixel = info_.mpp.value_or(info_.scale);
    if (options.ring_width > 1000 * std::min(pixel.x, pixel.y))
      call.refuse("the ring is wider than 1000 pixels");
    ring_.emplace(options.ring_width, pixel);
    add_full_columns();
  }

  const std::vector<std::string>& columns() const { return columns_; }
  Point margin() const {
    return max_per_axis(ring_ ? ring_->margin() : Point{}, {has_dab_ ? rim_width : 0, 0});
  }

  void operator()(Object object, std::span<const ConstView> images, std::span<double> row,
                  Scratch& scratch) const {
    cpu::measure(info_, object, images, row.first(basic_count_), scratch);
    RowWriter rest(row.subspan(basic_count_));
    if (has_dab_) {
      const double mean = density_unit *
                          static_cast<double>(sum_of_channel<std::uint8_t>(object, images[1], 0)) /
                          static_cast<double>(area_of(object));
      rest.add({mean, mean >= dab_threshold_ && is_brown(object, images.back()) ? 1.0 : 0.0});
    }
    if (!is_full_) return;
    describe_hull(object, info_.mpp.value_or(info_.scale), rest);
    const Surroundings around = ring_->around(object, images[0].box, scratch);
    const Edges grey(images[0].part(around.window), scratch);
    grey.describe(around.inside, 1, rest, scratch);
    grey.describe(around.ring, 1, rest, scratch);
    for (const int stain : {2, 1}) {
      Edges(images[stain].part(around.window), scratch)
          .describe(around.ring, density_unit, rest, scratch);
    }
    describe_texture(object, images[0], rest, scratch);
  }

 private:
  void add_full_columns() {
    const std::string unit = info_.mpp ? "_um" : "_px";
    columns_.insert(columns_.end(), {"convex_area" + unit + "2", "solidity", "feret_max" + unit,
                                     "feret_min" + unit});
    for (const std::string part : {"nucleus_grey_", "ring_grey_", "ring_haematoxylin_",
                                   has_dab_ ? "ring_dab_" : "ring_eosin_"}) {
      for (const char* name : moment_names) columns_.push_back(part + name);
      for (const char* name : moment_names) columns_.push_back(part + "gradient_" + name);
      columns_.insert(columns_.end(), {part + "edge_count", part + "edge_share"});
    }
    for (const char* name : texture_names) columns_.push_back(std::string("haralick_") + name);
  }

  ImageInfo info_;
  bool is_full_;
  bool has_dab_;
  double dab_threshold_;
  std::optional<RingShape> ring_;
  std::vector<std::string> columns_;
  std::size_t basic_count_ = 0;
};

Declaration on_images(int count, double cost) {
  std::vector<InputRule> inputs(count + 1, {"image", {SampleType::uint8}});
  inputs[0] = objects_input();
  return {.name = "measure-nuclei",
          .inputs = inputs,
          .parameters = measure_fields().parameters(),
          .cost = cost,
          .build =
              [](const Call& call) {
                const Measurer measurer(call, measure_fields().options(call.arguments()));
                return call.emit(Measure{measurer.columns(), measurer, nullptr, measurer.margin()});
              },
          .is_unlisted = true};
}

const Operation basic_with_dab(on_images(3, 2));
const Operation full_with_eosin(on_images(3, 150));
const Operation full_with_dab(on_images(4, 150));

const Operation measure_operation({
    .name = "measure-nuclei",
    .summary = "Measures the shape, stains and texture of each nucleus, and of a ring around it",
    .inputs = {objects_input(), rgb_input()},
    .parameters = measure_fields().parameters(),
    .build = [](const Call& call) -> Node {
      const Objects nuclei(call.input(0));
      const Image rgb = call.image(1);
      const Arguments& arguments = call.arguments();
      const MeasureOptions options = measure_fields().options(arguments);
      const bool has_dab = options.second_stain == SecondStain::dab;
      const bool is_full = options.features == Features::full;
      if (!has_dab && !is_full) return measure(nuclei, grey(rgb));
      const Stains& stains = has_dab ? haematoxylin_and_dab : haematoxylin_and_eosin;
      const Image second = stain_density(rgb, stains, 1);
      if (!is_full) return basic_with_dab({nuclei, grey(rgb), second, rgb}, arguments);
      const Image first = stain_density(rgb, stains, 0);
      return has_dab ? full_with_dab({nuclei, grey(rgb), second, first, rgb}, arguments)
                     : full_with_eosin({nuclei, grey(rgb), second, first}, arguments);
    },
    .cpu_only = "its medians, entropies and traced edges are serial work on a small window each",
});

}  // namespace

const Fields<MeasureOptions>& measure_fields() {
  using Options = MeasureOptions;
  static const Fields<Options> fields{
      Param<&Options::features>{
          .name = "features", .help = "what is measured", .choices = {"basic", "full"}},
      Param<&Options::second_stain>{
          .name = "second-stain", .help = "besides haematoxylin", .choices = {"eosin", "dab"}},
      Param<&Options::dab_threshold>{
          .name = "dab-threshold",
          .help = "the mean optical density from which a brown nucleus is positive",
          .lowest = 0,
          .highest = 2,
          .applies =
              [](const Options& options) { return options.second_stain == SecondStain::dab; },
          .needs = "--stains hdab"},
      Param<&Options::ring_width>{
          .name = "ring-width",
          .help = "of the ring around a nucleus, in micrometres, or else in pixels",
          .lowest = 0,
          .highest = 20,
          .unit = "um",
          .applies = [](const Options& options) { return options.features == Features::full; },
          .needs = "--features full"}};
  return fields;
}

Table measure_nuclei(const Objects& nuclei, const Image& rgb, const MeasureOptions& options) {
  return Table(measure_operation({nuclei, rgb}, measure_fields().arguments(options)));
}

}  // namespace tilewave
