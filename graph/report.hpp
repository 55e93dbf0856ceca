#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tilewave/core/time_spent.hpp"
#include "tilewave/schedulers/lines/decomposition.hpp"
#include "tilewave/schedulers/partition/partition.hpp"

namespace tilewave {

struct RankReport {
  std::map<std::string, TimeSpent> workers;
  Index peak_memory_bytes = 0;  ///< Resident, since the process started.
  Index spilled_bytes = 0;
  Index bytes_sent = 0;  ///< To other ranks: tiles, edges and objects.
  double speed = 1;      ///< By which it got its share, in cores.

  TimeSpent total() const;
  /// How long its workers were busy, on average. For the rest of the run they waited.
  double busy_seconds() const;
};

/// A stored tile or strip that could not be decoded, and was taken as background.
struct BadTile {
  std::string file;
  int level = 0;
  Box box;  ///< In the pixels of that level.

  friend bool operator==(const BadTile&, const BadTile&) = default;
};

/// What a run did, over all ranks.
struct Report {
  double seconds = 0;
  Index tile_size = 0;
  Partitioner partitioner = Partitioner::automatic;
  /// The one that was taken last, if any lines were swept.
  std::optional<Decomposition> decomposition;
  /// Of the largest image that is computed, and how many of them `keep_where` found empty.
  Index tiles = 0;
  Index tiles_skipped = 0;
  /// Stored tiles, strips and pictures that were decoded.
  Index decodes = 0;
  /// Rounds in which a wavefront had to solve tiles again.
  Index wavefront_rounds = 0;
  /// Objects that exceeded the limit given to `find_objects`.
  Index dropped_objects = 0;
  /// The median, over the tasks, of how far their models were off, as a share of their times.
  double prediction_error = 0;
  std::vector<RankReport> ranks;
  /// By codelet. That of a fused chain has the names of its operations, joined by "+".
  std::map<std::string, TimeSpent> operations;
  /// Each of them once. Only `RunOptions::skip_bad_tiles` lets a run go on after one.
  std::vector<BadTile> bad_tiles;
  Index tiles_moved = 0;    ///< From the rank that they were planned for.
  Index tiles_resumed = 0;  ///< From the journal of an earlier run.
  /// Unless this is 0, the ranks' speeds are the counts of their workers, and not measured.
  Index uncalibrated_ranks = 0;
  bool has_own_partitioner = false;

  Index spilled_bytes() const;
  /// Of the rank that needed most.
  Index peak_memory_bytes() const;
  /// The ranks' mean busy time over the longest.
  double balance() const;

  /// Adds the work of a run that prepared this one. The figures on tiles stay.
  void include(const Report& earlier);
  std::string to_json() const;
};

/// What a run would take.
struct Forecast {
  double seconds = 0;
  Index peak_memory_bytes = 0;  ///< Of a rank's whole process.
  Index scratch_bytes = 0;      ///< Of all ranks.
  Index output_bytes = 0;

  /// Adds a run that comes before or after it.
  void include(const Forecast& other);
  std::string to_json() const;
};

namespace detail {
/// Ordered by file, level, slice, row and column.
std::vector<BadTile> each_once(std::vector<BadTile> tiles);
}  // namespace detail

}  // namespace tilewave
