#include "tilewave/graph/planner/settings.hpp"

#include <fmt/core.h>

#include <bit>

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/core/runtime/memory/tile_memory.hpp"
#include "tilewave/graph/execution/journal.hpp"
#include "tilewave/io/tiff/strip_cache.hpp"

namespace tilewave::detail {
namespace {

/// 0 if the tiles may have any side.
Index largest_power_of_two_tile(const Plan& plan) {
  Index largest = 0;
  for (const PlannedNode& node : plan) {
    const Index own = node.data->traits().largest_power_of_two_tile;
    if (own > 0) largest = largest > 0 ? std::min(largest, own) : own;
  }
  return largest;
}

/// The side of a flat image's tiles if memory is ample. Large ones spend less on halos and on
/// StarPU's handles, which cost 7 KB each, but fill more memory, and end less evenly.
Index usual_tile(Size image, Index ranks, Index workers) {
  constexpr Index large = 2048;
  const Index tiles_of_a_rank = image.pixels() / ranks / (large * large);
  return tiles_of_a_rank >= 128 * std::min<Index>(workers, 8) ? large : large / 2;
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

/// Of the widest file in strips that is too large to be held whole, or 0.
Index strip_row_bytes(const Plan& plan) {
  Index widest = 0;
  for (const PlannedNode& node : plan) {
    const auto* read = node.data->read();
    const Index bytes = read != nullptr ? read->source->info().strip_row_bytes : 0;
    const Size size = node.data->info.size;
    if (bytes * size.height * size.depth > StripCache::usual_bytes)
      widest = std::max(widest, bytes);
  }
  return widest;
}

/// A sweep along a curve keeps about twice as many tiles waiting for their neighbours as one by
/// rows. But it suits ranks and the order of an image's file, and spills less if those do not fit.
bool rows_fit(const Plan& plan, Index tile, Index tiles_in_memory) {
  constexpr Index rows_kept = 4;
  return std::all_of(plan.begin(), plan.end(), [&](const PlannedNode& node) {
    const Size tiles = TileGrid(node.data->info.size, tile).tiles();
    return node.data->pattern.as<WriteImage>() == nullptr && tiles.depth == 1 &&
           tiles.width <= 2 * tiles.height && rows_kept * tiles.width <= tiles_in_memory / 2;
  });
}

Index automatic_tile(const Plan& plan, Index memory, Index workers, Index ranks) {
  Size largest;
  const SourceInfo* file = nullptr;
  for (const PlannedNode& node : plan) {
    if (node.data->info.size.pixels() <= largest.pixels()) continue;
    largest = node.data->info.size;
    if (const auto* read = node.data->read()) {
      file = &read->source->info();
    }
  }
  const bool is_volume = largest.depth > 1;
  Index tile = is_volume ? 128 : usual_tile(largest, ranks, workers);
  if (tile > 1024 && least_memory(plan, tile, workers) > memory / 16) tile /= 2;
  while (tile > (is_volume ? 16 : 256) && least_memory(plan, tile, workers) > memory / 2) tile /= 2;
  while (!is_volume && tile > 128 && tile * strip_row_bytes(plan) > memory / 8) tile /= 2;
  // The strips of a stack are often whole slices.
  while (is_volume && tile > 16 && tile * largest.height * strip_row_bytes(plan) > memory / 4)
    tile /= 2;
  return is_volume || file == nullptr || largest_power_of_two_tile(plan) > 0
             ? tile
             : file->in_stored_tiles(tile);
}

/// An upper bound: as if no image were ever freed, and one rank held them all.
Index total_bytes(const Plan& plan) {
  Index total = 0;
  for (const PlannedNode& node : plan) {
    const ImageInfo& info = node.data->info;
    if (node.data->kind == NodeKind::statistic || node.data->read() != nullptr) continue;
    total += node.data->kind == NodeKind::image
                 ? node.data->traits().copies * info.format.bytes(info.size)
                 : info.size.pixels();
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

/// A run that resumes keeps its tiles, though other ranks would choose others, if they still fit.
Index asked_tile(const Plan& plan, const RunOptions& options, const Capacity& capacity) {
  if (options.tile != 0 || !options.journal) return options.tile;
  const Index tile = Journal::tile_in(*options.journal);
  const bool fits =
      tile >= RunOptions::smallest_tile && tile <= RunOptions::largest_tile &&
      least_memory(plan, tile, capacity.workers) <= room_for_tiles(capacity.memory_bytes);
  return fits ? tile : 0;
}

}  // namespace

Settings choose_settings(const Plan& plan, Index asked, const Capacity& capacity, int ranks) {
  const Index workers = capacity.workers;
  const Index memory = room_for_tiles(capacity.memory_bytes);
  const Index tile = choose_tile(plan, asked, capacity, ranks);
  const Index tile_bytes = tile_pixels(plan, tile) * working_bytes(plan);
  // Ranks wait for each other at the end of each batch, and a longer one evens out more.
  const Index length = ranks > 1 ? 4 * workers : workers;
  return {.tile = tile,
          .limits = {.batch_tasks = 128 * length,
                     .batch_bytes =
                         std::min(memory / 8, std::max<Index>(2 * tile_bytes, 4 << 20) * length),
                     .largest_shared_task = memory / (workers + 1),
                     .largest_task = memory * 3 / 4},
          .workers = workers,
          .memory_bytes = capacity.memory_bytes,
          .link = capacity.link.value_or(Link()),
          .goes_by_rows = strip_row_bytes(plan) > 0 ||
                          (ranks == 1 && rows_fit(plan, tile, memory / tile_bytes)),
          .block_tiles = std::max(workers, memory / tile_bytes) * ranks};
}

Capacity capacity_of(Engine& engine) {
  return engine.ranks().capacity({std::ssize(engine.info().workers), engine.info().memory_bytes});
}

Index choose_tile(const Plan& plan, Index asked, const Capacity& capacity, int ranks) {
  if (asked != 0 && (asked < RunOptions::smallest_tile || asked > RunOptions::largest_tile)) {
    throw UsageError(fmt::format("the tile size must be from {} to {}, not {}",
                                 RunOptions::smallest_tile, RunOptions::largest_tile, asked));
  }
  Index tile =
      asked != 0 ? asked : automatic_tile(plan, capacity.memory_bytes, capacity.workers, ranks);
  if (const Index largest = largest_power_of_two_tile(plan); largest > 0)
    tile = std::min<Index>(std::bit_floor<std::uint64_t>(tile), largest);
  check_tile_count(plan, tile);
  if (const Index least = least_memory(plan, tile, capacity.workers);
      least > room_for_tiles(capacity.memory_bytes)) {
    throw UsageError(fmt::format(
        "tiles of {} pixels need {} MiB on {} worker(s), but the budget is {} MiB; allow more "
        "memory or choose smaller tiles",
        tile, divide_up(budget_for_tiles(least), 1 << 20), capacity.workers,
        capacity.memory_bytes >> 20));
  }
  return tile;
}

Settings agree_on_settings(const Plan& plan, const RunOptions& options, Engine& engine) {
  Ranks& ranks = engine.ranks();
  const Capacity capacity = capacity_of(engine);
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
    settings = choose_settings(plan, asked_tile(plan, options, capacity), capacity, ranks.count());
    settings.partitioner = options.partitioner;
    settings.decomposition = options.decomposition;
    settings.checks_halos = options.check_halos;
    settings.has_trace = !options.trace.empty();
    settings.skips_bad_tiles = options.skip_bad_tiles;
    settings.has_own_partitioner = options.own_partitioner != nullptr;
    settings.moves_work = options.moves_work.value_or(!settings.has_own_partitioner);
    // The journal would not know which bad tiles its results have been through.
    settings.has_journal = options.journal && !options.skip_bad_tiles;
    if (ranks.has_all_workers() &&
        total_bytes(plan) > room_for_tiles(engine.info().memory_bytes) / 2)
      engine.spill().enable();
  });
  const std::size_t own_hash = settings.plan_hash =
      ranks.count() > 1 ? std::hash<std::string>{}(to_dot(plan)) : 0;
  ranks.announce(std::as_writable_bytes(std::span(&settings, 1)));

  ranks.together([&] {
    if (settings.plan_hash != own_hash) {
      throw UsageError("the ranks have built different workflows; give them the same arguments");
    }
  });
  const auto weighs_link = [](const PlannedNode& node) { return node.data->traits().weighs_link; };
  if (ranks.count() > 1 && !capacity.link && std::any_of(plan.begin(), plan.end(), weighs_link)) {
    settings.link = engine.link();
    ranks.announce(std::as_writable_bytes(std::span(&settings.link, 1)));
  }
  return settings;
}

}  // namespace tilewave::detail
