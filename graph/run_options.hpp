#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "tilewave/core/runtime/options.hpp"
#include "tilewave/schedulers/costs/cost_map.hpp"
#include "tilewave/schedulers/lines/decomposition.hpp"
#include "tilewave/schedulers/partition/partition.hpp"

namespace tilewave {

/// Where a run keeps the objects and rows of its finished tiles, in case it is killed.
struct JournalOptions {
  std::filesystem::path directory;  ///< It is made when needed, and removed when the run has ended.
  /// Must tell apart all that the results depend on beside the graph, such as the inputs' contents.
  std::string key;
  /// Takes what killed runs of the same key have left, on any number of ranks.
  bool resume = false;
};

/// Only `ghost` and `skip_bad_tiles` change a result. Where ranks must agree, the first rank's
/// options count.
struct RunOptions {
  static constexpr Index smallest_tile = 4;
  static constexpr Index largest_tile = 16384;
  static constexpr Index widest_ghost = 4096;

  /// The side of a tile, in pixels. 0 picks one that suits the input and the memory budget.
  Index tile = 0;
  /// Told the estimated share of the work that is done, on the first rank. It must not throw.
  std::function<void(double)> progress;
  /// `Devices::gpu` fails on a rank that has none.
  Devices devices = Devices::all;
  Partitioner partitioner = Partitioner::automatic;
  /// Counts for the images that show all of the map's image, at any resolution. For the others, a
  /// tile's cost is its area, less what `keep_where` leaves out.
  std::shared_ptr<const CostMap> costs;
  /// If given, reconstruction and the filters on components look only this many pixels beyond a
  /// tile. They then need no passes of their own, but their results show seams.
  std::optional<Index> ghost;
  /// If not empty, gets a timeline of all tasks, in the Trace Event format that Perfetto opens.
  std::filesystem::path trace;
  Decomposition decomposition = Decomposition::automatic;
  /// Takes stored tiles that cannot be decoded as background, and lists them in the report.
  bool skip_bad_tiles = false;
  /// Fails the run if the CPU kernel of a stencil reads beyond its halo. It takes several times as
  /// long. Stencils that are declared in a file without `NDEBUG` are always checked.
  bool check_halos = false;
  OwnPartitioner own_partitioner;
  /// Whether tiles move from slow ranks to fast ones. They do, unless there is an own partitioner.
  std::optional<bool> moves_work;
  /// All ranks must have the same. A run that skips bad tiles keeps none.
  std::optional<JournalOptions> journal;
  /// A stop that any thread of any rank asks for fails the run, with the message `interrupted`.
  std::stop_token stop;
  static constexpr std::string_view interrupted = "the run was interrupted";
};

}  // namespace tilewave
