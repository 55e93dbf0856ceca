#include "tilewave/graph/execution/forecast.hpp"

#include "tilewave/core/runtime/memory/tile_memory.hpp"
#include "tilewave/graph/execution/gather_report.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/io/files/gzip.hpp"
#include "tilewave/schedulers/models/rank_speeds.hpp"

namespace tilewave::detail {
namespace {

/// Of nuclei at 0.5 um, where the cost map's density is 1.
constexpr double pixels_per_object = 630;
constexpr double bytes_per_object = pixels_per_object / Step::pixels_per_byte_of_objects;

/// The tiles of a grid that are not known to be empty.
struct Content {
  Content(RunContext& run, const TileGrid& grid) {
    for (Index tile = 0; tile < grid.count(); ++tile) {
      if (run.costs(grid)[tile] == 0) continue;
      const auto own = static_cast<double>(grid.box(tiles.emplace_back(tile)).size().pixels());
      pixels += own;
      objects += own * run.density(grid, tile) / pixels_per_object;
    }
  }

  std::vector<Index> tiles;
  double pixels = 0;
  double objects = 0;
};

double bytes_per_pixel(PixelFormat format) {
  return static_cast<double>(format.row_bytes(64)) / 64;
}

/// On one core.
double seconds_of(const Step& step, RunContext& run, PerformanceModels& models) {
  const auto is_read = [](const Port* port) { return port->readers > 0; };
  if (!step.visits_all && std::none_of(step.supplied.begin(), step.supplied.end(), is_read))
    return 0;
  const std::vector<Index> tiles = Content(run, step.grid).tiles;
  const std::size_t samples = std::min<std::size_t>(tiles.size(), 1000);
  double microseconds = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const Index tile = tiles[sample * tiles.size() / samples];
    const Task task = step.main_task(tile);
    const double bytes = static_cast<double>(step.grid.box(tile).size().pixels()) *
                         run.density(step.grid, tile) / Step::pixels_per_byte_of_objects;
    microseconds += models.of(task.codelet, task.variant)
                        .expected(a_core(), task.estimate.microseconds(bytes)) *
                    static_cast<double>(tiles.size()) / static_cast<double>(samples);
  }
  return microseconds / 1e6;
}

/// By the text of one round object.
double text_bytes(const WriteTable& write, double objects) {
  std::vector<Run> disc;
  for (std::int32_t y = -6; y <= 6; ++y) {
    const auto half = static_cast<std::int32_t>(std::sqrt(42 - y * y));
    disc.push_back({20'000 + y, 20'000 - half, 20'001 + half});
  }
  std::string row = write.sink.before_id + write.sink.between_rows + "123456";
  Scratch scratch;
  write.sink.append_rest(disc, std::vector<double>(write.columns, 12.3456), row, scratch);
  return objects * static_cast<double>(row.size());
}

double image_bytes(const NodeData& node, const Content& content) {
  const std::string extension = extension_of(node.written);
  const PixelFormat format = node.info.format;
  const double raw = content.pixels * static_cast<double>(format.pixel_bytes());
  if (extension == ".nii" || (node.info.size.depth > 1 && extension != ".gz")) return raw;
  if (format.is_binary() || format.type == SampleType::int32) return content.pixels / 10;
  return extension == ".svs" || extension.starts_with(".jp") ? raw / 10 : raw;
}

/// What all ranks together hold of a result until a later phase, or until it is written.
double kept_bytes(const Port& port, bool is_written, const Content& content) {
  if (port.kind == NodeKind::table)
    return is_written ? content.objects * 8 * static_cast<double>(port.columns.size() + 1) : 0;
  if (port.kind == NodeKind::objects)
    return port.outlives_a_phase() || is_written ? 2 * content.objects * bytes_per_object : 0;
  return port.outlives_a_phase() ? content.pixels * bytes_per_pixel(port.format) : 0;
}

}  // namespace

Forecast forecast(const Plan& plan, const RunOptions& options, int ranks, Engine& engine,
                  PerformanceModels& models) {
  Ranks lone;
  const Engine::WithRanks alone(lone);
  Settings settings = choose_settings(plan, options.tile, capacity_of(engine), ranks);
  settings.is_dry = true;
  RunContext run(engine, settings, options, {1});
  Schedule schedule;
  lower(plan, run, schedule);
  const auto workers = static_cast<double>(settings.workers);

  double core_seconds = 0;
  double output = 0;
  double text_at_once = 0;
  double tiles = 1;  // Of the step that takes longest.
  for (double longest = 0; const auto& step : schedule.steps) {
    const double seconds = seconds_of(*step, run, models);
    const Content content(run, step->grid);
    core_seconds += seconds;
    if (seconds > longest) tiles = static_cast<double>(content.tiles.size());
    longest = std::max(longest, seconds);
  }
  for (const PlannedNode& planned : plan) {
    const NodeData& node = *planned.data;
    if (node.written.empty()) continue;
    const TileGrid grid = run.grid_of(node.info);
    const Content content(run, grid);
    const auto* table = node.pattern.as<WriteTable>();
    const double bytes =
        table != nullptr ? text_bytes(*table, content.objects) : image_bytes(node, content);
    const bool is_packed =
        table != nullptr && (table->sink.make_encoder || is_gzip_path(node.written));
    output += is_packed ? bytes / 4 : bytes;
    const double share =
        std::min(1.0, 2 * workers * ranks / static_cast<double>(grid.tiles().height));
    if (table != nullptr) text_at_once = std::max(text_at_once, bytes * share);
  }
  std::set<const Port*> written;
  for (const auto& step : schedule.steps) {
    if (step->site.node.traits().is_sink)
      written.insert(step->site.inputs.begin(), step->site.inputs.end());
  }

  // Beside the tiles in hand, those along the edge of what is done wait for their neighbours.
  const auto has_halo = [](const PlannedNode& node) {
    return node.data->traits().halo.has_value();
  };
  const double own_tiles = std::max(1.0, tiles / ranks);
  const double edge = std::any_of(plan.begin(), plan.end(), has_halo) ? std::sqrt(own_tiles) : 0;
  double in_use = text_at_once / ranks;
  double widest_tile = 0;
  for (const Port& port : schedule.ports) {
    if (port.readers == 0 || port.kind == NodeKind::statistic) continue;
    const Content content(run, port.grid);
    in_use += kept_bytes(port, written.contains(&port), content) / ranks;
    if (port.kind != NodeKind::image) continue;
    const auto tile = static_cast<double>(port.format.bytes(port.grid.box(0).size()));
    in_use += tile * std::min(static_cast<double>(content.tiles.size()), workers + edge);
    widest_tile = std::max(widest_tile, tile);
  }

  const auto budget = static_cast<double>(room_for_tiles(settings.memory_bytes));
  const double cores = std::min(tiles, ranks * counted_speed(engine, options.devices));
  return {.seconds = core_seconds / std::max(1.0, cores),
          .peak_memory_bytes = peak_resident_bytes() +
                               std::llround(std::min(in_use, budget) + 3 * workers * widest_tile),
          .scratch_bytes = std::llround(std::max(0.0, in_use - budget) * ranks),
          .output_bytes = std::llround(output)};
}

}  // namespace tilewave::detail
