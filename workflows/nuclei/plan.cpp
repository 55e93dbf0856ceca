#include "tilewave/workflows/nuclei/plan.hpp"

#include <chrono>
#include <nlohmann/json.hpp>
#include <numbers>

#include "tilewave/workflows/nuclei/graph.hpp"
#include "tilewave/workflows/nuclei/saved_plan.hpp"

namespace tilewave {
namespace {

/// Steps of the golden angle keep the hues of near parts apart.
double colour_of(int part, int channel) {
  const double turns = part * std::numbers::phi + channel / 3.0;
  return 128 + 127 * std::cos(2 * std::numbers::pi * turns);
}

/// All that a run does before its main pass.
struct Prelude {
  Prelude(Runtime& runtime, const std::filesystem::path& slide, const NucleiOptions& asked) {
    runtime.on_every_rank([&] {
      check_options(asked);
      opened = detail::open_slide(slide, asked);
    });
    opened.labels = detail::import_labels(runtime, opened);
    const NucleiOptions& options = opened.options;
    detail::Selection selection;
    SourcePtr target;
    runtime.on_every_rank([&] {
      selection = detail::Selection(opened.source->info(), options);
      target = detail::open_target(options);
    });
    survey = detail::survey_slide(runtime, opened, selection, options.run);
    const SecondStain second =
        options.stated_stain().value_or(survey.second_stain.value_or(SecondStain::eosin));
    graph.emplace(detail::build_nuclei_graph(opened, selection, survey, target, second,
                                             slide / "never written"));
    run = options.run;
    if (!run.costs) run.costs = survey.costs;
  }

  detail::OpenedSlide opened;
  detail::Survey survey;
  std::optional<detail::NucleiGraph> graph;
  RunOptions run;
};

}  // namespace

Forecast forecast_nuclei(Runtime& runtime, const std::filesystem::path& slide, int ranks,
                         const NucleiOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Prelude prelude(runtime, slide, options);
  const std::chrono::duration<double> surveying = std::chrono::steady_clock::now() - start;
  Forecast forecast;
  runtime.on_every_rank([&] {
    if (!options.plan.empty())
      detail::follow_saved_plan(options.plan, prelude.graph->working.size, ranks, prelude.run);
    forecast = runtime.forecast(prelude.graph->flow, ranks, prelude.run);
  });
  // The slide is also read once for its fingerprint.
  constexpr double bytes_per_second = 2e9;
  forecast.seconds += surveying.count();
  for (const FileStamp& file : prelude.opened.source->info().files)
    forecast.seconds += static_cast<double>(file.bytes) / bytes_per_second;
  return forecast;
}

SlidePlan plan_slide(Runtime& runtime, const std::filesystem::path& slide,
                     const std::vector<double>& speeds, const NucleiOptions& options) {
  // The run's own workflow, since the side of its tiles follows from the memory that it needs.
  const Prelude prelude(runtime, slide, options);
  const detail::NucleiGraph& graph = *prelude.graph;
  SlidePlan plan{.working_size = graph.working.size,
                 .tile = runtime.tile_for(graph.flow, static_cast<int>(speeds.size()), options.run),
                 .speeds = speeds,
                 .partitioner = options.run.partitioner,
                 .overview = prelude.survey.overview};
  const auto start = std::chrono::steady_clock::now();
  plan.tiles = {divide_up(plan.working_size.width, plan.tile),
                divide_up(plan.working_size.height, plan.tile)};
  plan.tile_costs = prelude.run.costs->tile_costs(plan.working_size, plan.tile);
  plan.parts = partition_tiles(plan.tiles, plan.tile_costs, speeds, plan.partitioner);
  plan.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return plan;
}

std::string SlidePlan::to_json() const {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (std::size_t part = 0; part < speeds.size(); ++part) {
    list.push_back({{"speed", speeds[part]},
                    {"cost", parts.costs[part]},
                    {"tiles", Json::array()},
                    {"tile_costs", Json::array()}});
  }
  for (Index index = 0; index < tiles.pixels(); ++index) {
    if (tile_costs[index] == 0) continue;
    list[parts.owner[index]]["tiles"].push_back({index % tiles.width, index / tiles.width});
    list[parts.owner[index]]["tile_costs"].push_back(tile_costs[index]);
  }
  return Json{{"format_version", 1},         {"partitioner", to_string(partitioner)},
              {"width", working_size.width}, {"height", working_size.height},
              {"tile_size", tile},           {"columns", tiles.width},
              {"rows", tiles.height},        {"balance", parts.balance},
              {"seconds", seconds},          {"parts", list}}
             .dump() +
         '\n';
}

Raster SlidePlan::picture() const {
  constexpr int glass = -1;
  const Size size = overview.size();
  const auto part_at = [&](Index x, Index y) {
    const Index column = std::min(x, size.width - 1) * working_size.width / size.width / tile;
    const Index row = std::min(y, size.height - 1) * working_size.height / size.height / tile;
    const Index index = row * tiles.width + column;
    return tile_costs[index] > 0 ? parts.owner[index] : glass;
  };
  Raster picture = overview;
  for (Index y = 0; y < size.height; ++y) {
    for (Index x = 0; x < size.width; ++x) {
      const int part = part_at(x, y);
      const bool is_border = part_at(x + 1, y) != part || part_at(x, y + 1) != part;
      for (int channel = 0; channel < 3 && (part != glass || is_border); ++channel) {
        picture.set(
            {x, y},
            is_border ? 0 : std::lerp(picture.get({x, y}, channel), colour_of(part, channel), 0.45),
            channel);
      }
    }
  }
  return picture;
}

}  // namespace tilewave
