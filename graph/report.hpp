#pragma once

#include <map>
#include <string>
#include <vector>

#include "tilewave/core/time_spent.hpp"

namespace tilewave {

struct RankReport {
  std::map<std::string, TimeSpent> workers;
  Index peak_memory_bytes = 0;  ///< Resident, since the process started.
  Index spilled_bytes = 0;

  TimeSpent total() const;
};

/// What a run did, over all ranks.
struct Report {
  double seconds = 0;
  Index tile_size = 0;
  /// Of the largest image that is computed, and how many of them `keep_where` found empty.
  Index tiles = 0;
  Index tiles_skipped = 0;
  /// Stored tiles, strips and pictures that were decoded.
  Index decodes = 0;
  /// Rounds in which a wavefront had to solve tiles again.
  Index wavefront_rounds = 0;
  /// Objects that exceeded the limit given to `find_objects`.
  Index dropped_objects = 0;
  std::vector<RankReport> ranks;
  /// By codelet. That of a fused chain has the names of its operations, joined by "+".
  std::map<std::string, TimeSpent> operations;

  Index spilled_bytes() const;
  /// Of the rank that needed most.
  Index peak_memory_bytes() const;
  /// The ranks' mean working time over the longest.
  double balance() const;

  /// Adds the work of a run that prepared this one. The figures on tiles stay.
  void include(const Report& earlier);
  std::string to_json() const;
};

}  // namespace tilewave
