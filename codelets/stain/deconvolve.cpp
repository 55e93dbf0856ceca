#include "tilewave/codelets/stain/deconvolve.hpp"

#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/geometry/geometry.hpp"
#include "tilewave/codelets/point/colour_map.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/stain/estimates.hpp"
#include "tilewave/codelets/stain/maps.hpp"

namespace tilewave {
namespace {

using namespace detail;

constexpr std::array colours{"red", "green", "blue"};

Matrix checked_unmixing(const Stains& stains) {
  if (!(length(cross_product(unit(stains.first), unit(stains.second))) > 0.01)) {
    throw UsageError("deconvolve: the two stains must absorb something, and differ in colour");
  }
  return unmixing_of(stains);
}

const Operation gather_operation({
    .name = "stains of a sample",
    .inputs = {rgb_input()},
    .build = [](const Call& call) { return call.emit(Gather{macenko_estimate}); },
    .is_unlisted = true,
});

const Operation estimate_operation({
    .name = "estimate-stains",
    .summary = "Finds the vectors of haematoxylin and eosin, and their 99th percentiles",
    .inputs = {rgb_input()},
    .build =
        [](const Call& call) {
          return gather_operation({thin_out(call.image(), most_sampled_pixels)});
        },
});

const Operation unmix_estimated_operation({
    .name = "deconvolve estimated",
    .inputs = {rgb_input(), statistic_input("stains")},
    .cost = 2,
    .build =
        [](const Call& call) {
          return call.emit(colour_map([](Statistics estimates) {
                             return Unmixing{Mixing(unmixing_of(stains_in(estimates[0])))};
                           }),
                           no_names);
        },
    .is_unlisted = true,
});

std::vector<Parameter> deconvolve_parameters() {
  std::vector<Parameter> parameters{
      {.name = "stains",
       .help = "haematoxylin with eosin or DAB, or estimated from the image",
       .fallback = "he",
       .choices = {"he", "hdab", "estimated"}}};
  for (const std::string stain : {"first", "second"}) {
    for (const char* colour : colours) {
      parameters.push_back({stain + '-' + colour,
                            "what a stain of your own absorbs; all three at 0 keep the usual one",
                            0, -1e6, 1e6});
    }
  }
  return parameters;
}

const Operation deconvolve_operation({
    .name = "deconvolve",
    .summary = "Unmixes the optical densities of two stains, and the rest",
    .inputs = {rgb_input()},
    .parameters = deconvolve_parameters(),
    .cost = 2,
    .build = [](const Call& call) -> Node {
      const auto vector_of = [&](const std::string& stain, const Vector& usual) {
        const Vector own{call.number(stain + "-red"), call.number(stain + "-green"),
                         call.number(stain + "-blue")};
        return own == Vector{} ? usual : own;
      };
      if (call.text("stains") == "estimated") {
        if (vector_of("first", vector_of("second", {})) != Vector{})
          call.refuse("stains are estimated or given, not both");
        return deconvolve(call.image(), call.image());
      }
      const Stains& usual =
          call.text("stains") == "he" ? haematoxylin_and_eosin : haematoxylin_and_dab;
      const Unmixing map{Mixing(
          checked_unmixing({vector_of("first", usual.first), vector_of("second", usual.second)}))};
      return call.emit(colour_map([map](Statistics) { return map; }), no_names);
    },
});

/// The tables go pixel by pixel, and the rest becomes vector code.
void weigh_rows(const DensitySum& map, const KernelCall& call) {
  const Index width = call.output.width();
  int* sums = call.scratch.array<int>(width).data();
  for_each_row(call.output, [&](Index y, Index z) {
    const std::uint8_t* rgb = call.inputs[0].row<std::uint8_t>(y, z);
#pragma GCC unroll 8
    for (Index x = 0; x < width; ++x) sums[x] = map.sum_of(rgb + 3 * x);
    auto* levels = call.output.row<std::uint8_t>(y, z);
    vectorised([=] {
      std::transform(sums, sums + width, levels, [](int sum) { return DensitySum::level_of(sum); });
    });
  });
}

const Operation weigh_operation({
    .name = "weigh-densities",
    .summary = "Sums the optical densities of red, green and blue, with weights, into uint8",
    .inputs = {rgb_input()},
    .parameters = {{"red", "its weight", std::nullopt, -1e5, 1e5},
                   {"green", "its weight", std::nullopt, -1e5, 1e5},
                   {"blue", "its weight", std::nullopt, -1e5, 1e5},
                   {"offset", "what white gives", 0, -1e5, 1e5}},
    .cost = 1,
    .build =
        [](const Call& call) {
          DensitySum map{};
          for (std::size_t colour = 0; colour < 3; ++colour) {
            const double weight = call.number(colours.at(colour));
            const double offset = colour == 0 ? call.number("offset") + 0.5 : 0;
            for (int value = 0; value < 256; ++value)
              map.terms.at(colour).at(value) =
                  saturate<int>(256 * (offset + weight * density_of(value)));
          }
          Pointwise pattern = colour_map([map](Statistics) { return map; });
          pattern.cpu = std::bind_front(weigh_rows, map);
          return call.emit(pattern);
        },
});

}  // namespace

Image deconvolve(const Image& rgb, const Stains& stains) {
  checked_unmixing(stains);
  Arguments arguments;
  for (std::size_t colour = 0; colour < 3; ++colour) {
    arguments.emplace(std::string("first-") + colours.at(colour), stains.first.at(colour));
    arguments.emplace(std::string("second-") + colours.at(colour), stains.second.at(colour));
  }
  return Image(deconvolve_operation({rgb}, arguments));
}

Image deconvolve(const Image& rgb, const Image& sample) {
  return Image(unmix_estimated_operation({rgb, estimate_stains(sample)}));
}

Image stain_density(const Image& rgb, const Stains& stains, int index) {
  if (index != 0 && index != 1) throw UsageError("stain_density: the index must be 0 or 1");
  return weigh_densities(rgb, 128 * checked_unmixing(stains).at(index));
}

Image weigh_densities(const Image& rgb, const std::array<double, 3>& weights, double offset) {
  return Image(weigh_operation(
      {rgb},
      {{"red", weights[0]}, {"green", weights[1]}, {"blue", weights[2]}, {"offset", offset}}));
}

Statistic estimate_stains(const Image& rgb) { return Statistic(estimate_operation({rgb})); }

}  // namespace tilewave
