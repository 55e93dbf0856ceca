#include "tilewave/codelets/features/stained.hpp"

#include "tilewave/codelets/features/built_in.hpp"
#include "tilewave/codelets/objects/features.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Operation measure_operation({
    .name = "measure-nuclei",
    .summary = "Measures the shape, stains and texture of each nucleus, and of a ring around it",
    .inputs = {objects_input(), rgb_input()},
    .parameters = measure_fields().parameters(),
    .build = [](const Call& call) -> Node {
      const Objects nuclei(call.input(0));
      if (nuclei.info().size.depth > 1) call.refuse("takes flat images, not volumes");
      const MeasureOptions options = measure_fields().options(call.arguments());
      std::vector chosen{&feature_named("basic")};
      if (options.second_stain == SecondStain::dab && !options.features.has("dab"))
        chosen.push_back(&feature_named("dab"));
      for (const std::string& name : options.features.names())
        chosen.push_back(&feature_named(name));
      if (chosen.size() == 1) return measure(nuclei, grey(call.image(1)));
      return with_labels(
          measure_features("measure-nuclei", nuclei, call.image(1), chosen, options));
    },
    .cpu_only = "its medians, entropies and traced edges are serial work on a small window each",
});

}  // namespace

const Fields<MeasureOptions>& measure_fields() {
  using Options = MeasureOptions;
  static const Fields<Options> fields{
      Param<&Options::features>{
          .name = "features",
          .help = "basic, full, or some of hull, surroundings, texture and stains, with commas"},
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
          .applies = [](const Options& options) { return options.features.has("surroundings"); },
          .needs = "--features full"}};
  return fields;
}

Table measure_nuclei(const Objects& nuclei, const Image& rgb, const MeasureOptions& options) {
  return Table(measure_operation({nuclei, rgb}, measure_fields().arguments(options)));
}

}  // namespace tilewave
