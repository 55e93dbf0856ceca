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
  explicit Measurer(const Call& call)
      : info_(call.input(0).info()),
        is_full_(call.text("features") == "full"),
        has_dab_(call.text("second-stain") == "dab"),
        dab_threshold_(call.number("dab-threshold")) {
    if (!info_.mpp) info_.mpp = call.image(1).info().mpp;
    columns_ = basic_columns(info_, 1);
    basic_count_ = columns_.size();
    if (has_dab_) columns_.insert(columns_.end(), {"dab_mean", "positive"});
    if (!is_full_) return;
    const PerAxis pixel = info_.mpp.value_or(info_.scale);
    if (call.number("ring-width") > 1000 * std::min(pixel.x, pixel.y))
      call.refuse("the ring is wider than 1000 pixels");
    ring_.emplace(call.number("ring-width"), pixel);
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

std::vector<Parameter> parameters() {
  return {
      {.name = "features", .help = "how many", .fallback = "basic", .choices = {"basic", "full"}},
      {.name = "second-stain",
       .help = "besides haematoxylin",
       .fallback = "eosin",
       .choices = {"eosin", "dab"}},
      {"dab-threshold", "the mean optical density from which a brown nucleus is positive",
       MeasureOptions().dab_threshold, 0, 2},
      {"ring-width", "in micrometres, or else in pixels", MeasureOptions().ring_width, 0, 20}};
}

Declaration on_images(int count, double cost) {
  std::vector<InputRule> inputs(count + 1, {"image", {SampleType::uint8}});
  inputs[0] = objects_input();
  return {.name = "measure-nuclei",
          .inputs = inputs,
          .parameters = parameters(),
          .cost = cost,
          .build =
              [](const Call& call) {
                const Measurer measurer(call);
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
    .parameters = parameters(),
    .build = [](const Call& call) -> Node {
      const Objects nuclei(call.input(0));
      const Image rgb = call.image(1);
      const bool has_dab = call.text("second-stain") == "dab";
      const bool is_full = call.text("features") == "full";
      if (!has_dab && !is_full) return measure(nuclei, grey(rgb));
      Arguments arguments;
      for (const Parameter& parameter : parameters())
        arguments.emplace(parameter.name, call.text(parameter.name));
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

Table measure_nuclei(const Objects& nuclei, const Image& rgb, const MeasureOptions& options) {
  return Table(measure_operation(
      {nuclei, rgb}, {{"features", options.features == Features::full ? "full" : "basic"},
                      {"second-stain", options.second_stain == SecondStain::dab ? "dab" : "eosin"},
                      {"dab-threshold", options.dab_threshold},
                      {"ring-width", options.ring_width}}));
}

}  // namespace tilewave
