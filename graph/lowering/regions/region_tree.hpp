#pragma once

#include <atomic>

#include "tilewave/graph/execution/step.hpp"
#include "tilewave/graph/lowering/regions/tile_regions.hpp"
#include "tilewave/graph/patterns/merge_tree.hpp"

namespace tilewave::detail {

/// Finds a merge tree's regions. After the tiles' own levels, each pass joins summaries up a tree
/// of two by two blocks, and hands the facts of whole regions back down. No task above the tiles
/// sees more than its block's seams and the regions on them.
class RegionTreeStep final : public Step {
 public:
  struct Tile {
    DatumPtr runs;
    DatumPtr state;  ///< `TileRegions`.
    DatumPtr summary;
    DatumPtr verdicts;  ///< For its open parts. Null if it is the only tile.
  };

  RegionTreeStep(const Site& where, const MergeTree& tree);

  void finish() override;

  std::vector<Tile> tiles;

 private:
  struct Level {
    Size blocks;
    std::vector<DatumPtr> summaries;
    std::vector<DatumPtr> outcomes;
  };
  struct TileOutputs {
    Output state;
    Output summary;
  };
  /// May change the parts' own facts, given those of the whole regions.
  using Amend = std::function<void(TaskContext&, TileRegions&, const std::vector<RegionFacts>&)>;

  void submit(Index tile, const std::vector<Window>& windows) override;
  Task task_on_facts(Index tile, const std::string& stage) const;
  TileOutputs renew(Index tile, Task& task);
  void submit_tile_pass(Index tile, Task task, RegionPass pass, Amend amend = nullptr);
  void pass_tile(TileRegions& regions, const std::vector<RegionFacts>& whole, RegionPass pass,
                 TaskContext& context, TileOutputs outputs);
  BlockRegions::Outcome close(BlockRegions& known, TaskContext& context, Output summary);

  /// Returns whether any region is still too small.
  bool pass_through_tree(RegionPass pass);
  Level join_level(const Level& below, RegionPass pass);
  std::vector<DatumPtr> split_level(const Level& level, Size below,
                                    const std::vector<DatumPtr>& verdicts);

  void number();
  DatumPtr submit_row_starts(Index band, Index& total);

  const MergeTree& tree_;
  const Index min_size_;
  std::vector<Index> regions_above_;      ///< That begin above each row of tiles.
  std::atomic<Index> small_regions_ = 0;  ///< That this rank has closed in this pass.
};

}  // namespace tilewave::detail
