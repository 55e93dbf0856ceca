#pragma once

#include <array>
#include <list>
#include <map>

#include "tilewave/core/runtime/task_queue.hpp"
#include "tilewave/graph/execution/journal.hpp"
#include "tilewave/graph/execution/source_reader.hpp"
#include "tilewave/graph/planner/settings.hpp"
#include "tilewave/graph/report.hpp"
#include "tilewave/io/files/output_file.hpp"
#include "tilewave/io/files/output_tree.hpp"
#include "tilewave/schedulers/partition/placement.hpp"

namespace tilewave::detail {

/// What the steps of one run share.
class RunContext {
 public:
  RunContext(Engine& engine, const Settings& chosen, const RunOptions& options,
             std::vector<double> speeds);

  TileGrid grid_of(const ImageInfo& image) const { return {image.size, settings.tile}; }

  /// The relative cost of each tile of a grid. It counts if it comes before the grid's first use.
  void suggest_costs(const TileGrid& grid, std::vector<double> costs);
  /// Takes the image's costs from the first rank's map, if it has one that covers just that image.
  void apply_cost_map(const ImageInfo& image);
  const std::vector<double>& costs(const TileGrid& grid);
  /// How much there is to find in a tile, with 1 for a typical amount.
  double density(const TileGrid& grid, Index tile);
  /// Makes a tile count for little, if that comes before the grid's first use.
  void discount(const TileGrid& grid, Index tile);
  /// Its tiles may still move, unless they are fixed.
  Placement& placement(const TileGrid& grid);
  /// Fixes them all.
  const std::vector<int>& fixed_owners(const TileGrid& grid);
  const std::vector<double>& speeds() const { return speeds_; }
  bool resumes() const { return journal && journal->resumes(); }

  /// A file for the ranks that its `writer_for` names. It gets its name when the whole run has
  /// succeeded.
  const OutputFile& open_output(const std::filesystem::path& path);
  /// The same for a directory, which all ranks write into.
  const OutputTree& open_output_tree(const std::filesystem::path& path);
  /// Waits for all tasks first. A process can have only so many files open.
  void close_output(const OutputFile& file);
  void commit_outputs();

  /// Whether tasks can work on these pixels of the caller's where they lie, without tiles. Other
  /// ranks and GPUs could not reach them, and binary tiles may share a word.
  bool works_in_place(const ConstView& pixels);
  /// The pixels of a source for which that holds, or null.
  const ConstView* in_place(const ImageSource& source);

  /// The one datum that holds the resource on that rank, which fills it from its own copy.
  DatumPtr datum_of(const Resource& resource, int rank);

  Ranks& ranks() { return queue.ranks(); }
  /// If `work` fails, all ranks throw.
  void on_first_rank(const std::function<void()>& work);
  /// Sums, over the ranks, what their tasks have noted in `values`.
  void wait_and_sum(std::span<Index> values);

  const Settings settings;
  /// Takes the estimated nanoseconds of the work that has just been submitted.
  std::function<void(double)> advance;
  /// Holds what all ranks know; the workers' own figures are added at the end.
  Report report;
  SourceReader reader{settings.skips_bad_tiles};
  std::optional<Journal> journal;

 private:
  struct GridPlan {
    std::vector<double> costs;
    std::vector<double> densities;
    std::optional<Placement> placement;
    bool is_all_fixed = false;
  };
  GridPlan& plan_of(const TileGrid& grid);
  std::vector<int> own_partition(const TileGrid& grid);

  std::map<std::array<Index, 6>, GridPlan> grids_;
  std::map<std::pair<std::string, int>, DatumPtr> resources_;
  std::list<OutputFile> outputs_;
  std::list<OutputTree> trees_;
  const CostMap* cost_map_;
  const OwnPartitioner& own_partitioner_;
  std::vector<double> speeds_;
  bool uses_accelerators_;

 public:
  /// Last, so that it drains before the files close.
  TaskQueue queue;
};

}  // namespace tilewave::detail
