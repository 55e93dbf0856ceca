#include "tilewave/graph/planner/settings.hpp"

#include <fmt/core.h>

#include <bit>

#include "tilewave/core/runtime/rehearsal.hpp"
#include "tilewave/core/tile_grid.hpp"
#include "tilewave/schedulers/placement.hpp"

namespace tilewave::detail {
namespace {

template <class Kind>
bool has(const Plan& plan) {
  return std::any_of(plan.begin(), plan.end(),
                     [](const PlannedNode& node) { return node.data->is<Kind>(); });
}

/// Bytes per pixel that a tile needs while it is worked on: a task's inputs and outputs, and those
/// of the tasks that wait beside it.
Index working_bytes(const Plan& plan) {
  Index widest = 1;
  for (const PlannedNode& node : plan) {
    widest = std::max(widest, node.data->info.format.pixel_bytes());
  }
  return 4 * widest;
}

Index tile_pixels(const Plan& plan, Index tile) {
  Index pixels = 1;
  for (const PlannedNode& node : plan) {
    const Box first = intersection(Box::of(node.data->info.size), Box::of({tile, tile, tile}));
    pixels = std::max(pixels, first.size().pixels());
  }
  return pixels;
}

Index least_memory(const Plan& plan, Index tile, Index workers) {
  return tile_pixels(plan, tile) * working_bytes(plan) * (workers + 1);
}

Index choose_tile(const Plan& plan, Index memory, Index workers, Index ranks) {
  Size largest;
  Index stored = 0;
  for (const PlannedNode& node : plan) {
    if (node.data->info.size.pixels() <= largest.pixels()) continue;
    largest = node.data->info.size;
    if (const auto* read = std::get_if<Read>(&node.data->action)) {
      stored = read->source->info().stored_tile;
    }
  }
  const bool is_volume = largest.depth > 1;
  Index tile = is_volume ? 128 : usual_tile(largest, ranks, workers);
  while (tile > (is_volume ? 16 : 256) && least_memory(plan, tile, workers) > memory / 2) tile /= 2;
  return is_volume || has<MergeTree>(plan) ? tile : in_stored_tiles(tile, stored);
}

/// An upper bound: as if no image were ever freed, and one rank held them all.
Index total_bytes(const Plan& plan) {
  Index total = 0;
  for (const PlannedNode& node : plan) {
    const ImageInfo& info = node.data->info;
    if (node.data->kind == NodeKind::statistic || node.data->is<Read>()) continue;
    total += node.data->kind == NodeKind::image ? info.format.bytes(info.size) : info.size.pixels();
    if (node.data->is<ComponentFilter>()) total += 2 * info.format.bytes(info.size);  // Its drafts.
  }
  return total;
}

/// Every rank keeps some facts on every tile, outside the budget.
void check_tile_count(const Plan& plan, Index tile) {
  constexpr Index most_tiles = 1 << 24;
  for (const PlannedNode& node : plan) {
    const Size size = node.data->info.size;
    if (const Index count = TileGrid(size, tile).count(); count > most_tiles) {
      throw UsageError(fmt::format(
          "{} pixels make {} tiles of {}, which exceed the limit of {}; choose larger tiles",
          to_string(size), count, tile, most_tiles));
    }
  }
}

Settings choose_settings(const Plan& plan, Index tile, Engine& engine) {
  if (tile != 0 && (tile < RunOptions::smallest_tile || tile > RunOptions::largest_tile)) {
    throw UsageError(fmt::format("the tile size must be from {} to {}, not {}",
                                 RunOptions::smallest_tile, RunOptions::largest_tile, tile));
  }
  const Rehearsal::Cluster real{engine.ranks().count(), std::ssize(engine.info().workers),
                                engine.info().memory_bytes};
  const auto [ranks, workers, memory, link] =
      Rehearsal::current != nullptr ? Rehearsal::current->cluster : real;
  if (tile == 0) tile = choose_tile(plan, memory, workers, ranks);
  if (has<MergeTree>(plan))
    tile = std::min<Index>(std::bit_floor<std::uint64_t>(tile), MergeTree::largest_tile);
  check_tile_count(plan, tile);
  if (const Index least = least_memory(plan, tile, workers); least > memory) {
    throw UsageError(fmt::format(
        "tiles of {} pixels need {} MiB on {} worker(s), but the budget is {} MiB; allow more "
        "memory or choose smaller tiles",
        tile, divide_up(least, 1 << 20), workers, memory >> 20));
  }
  const Index tile_bytes = tile_pixels(plan, tile) * working_bytes(plan);
  // Ranks wait for each other at the end of each window, and a longer one evens out more.
  const Index length = ranks > 1 ? 4 * workers : workers;
  return {.tile = tile,
          .limits = {.window_tasks = 128 * length,
                     .window_bytes =
                         std::min(memory / 8, std::max<Index>(2 * tile_bytes, 4 << 20) * length),
                     .largest_shared_task = memory / (workers + 1),
                     .largest_task = memory * 3 / 4},
          .workers = workers,
          .memory_bytes = memory,
          .link = link,
          .block_tiles = std::max(workers, memory / tile_bytes) * ranks};
}

}  // namespace

Settings agree_on_settings(const Plan& plan, const RunOptions& options, Engine& engine) {
  Ranks& ranks = engine.ranks();
  Settings settings;
  ranks.together([&] {
    if (options.devices == Devices::gpu && engine.accelerator_room() == 0) {
      throw Error(fmt::format("a GPU was asked for, but {}; let the CPU do the work",
                              engine.info().why_no_gpu));
    }
    if (options.ghost && (*options.ghost < 0 || *options.ghost > RunOptions::widest_ghost)) {
      throw UsageError(fmt::format("the ghost zone must be from 0 to {} pixels, not {}",
                                   RunOptions::widest_ghost, *options.ghost));
    }
    settings = choose_settings(plan, options.tile, engine);
    settings.partitioner = options.partitioner;
    settings.decomposition = options.decomposition;
    settings.has_trace = !options.trace.empty();
    settings.skips_bad_tiles = options.skip_bad_tiles;
    if (!ranks.is_alone() && total_bytes(plan) > engine.info().memory_bytes / 2)
      engine.spill().enable();
  });
  // A rehearsal would replace them with those of the run that it has recorded.
  if (Rehearsal::current != nullptr) return settings;
  const std::size_t own_hash = settings.plan_hash = std::hash<std::string>{}(to_dot(plan));
  ranks.broadcast(std::as_writable_bytes(std::span(&settings, 1)), 0);

  ranks.together([&] {
    if (settings.plan_hash != own_hash) {
      throw UsageError("the ranks have built different workflows; give them the same arguments");
    }
  });
  if (ranks.count() > 1 && has<LineSweep>(plan)) {
    settings.link = engine.link();
    ranks.broadcast(std::as_writable_bytes(std::span(&settings.link, 1)), 0);
  }
  return settings;
}

}  // namespace tilewave::detail
