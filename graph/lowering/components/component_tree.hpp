#pragma once

#include "tilewave/graph/execution/step.hpp"
#include "tilewave/graph/lowering/components/tile_components.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

namespace tilewave::detail {

/// Tells each tile the facts of the whole components that touch its sides. Summaries are joined up
/// a tree of blocks of tiles, and verdicts come back down; no task sees more than a block's seams.
/// Its inputs are the mask and, optionally, the seeds.
class ComponentTreeStep final : public Step {
 public:
  ComponentTreeStep(const Site& where, bool value, Connectivity connectivity);
  /// Also leaves a `FilterDraft` of each tile.
  ComponentTreeStep(const Site& where, const ComponentFilter& filter);

  void finish() override;

  /// The value of the tile's mask, if that is constant.
  std::optional<bool> constant(Index tile) const { return constants_[tile]; }
  /// Null where a constant tile has no component. The tree lets go of it.
  DatumPtr take_verdicts(Index tile) { return std::move(verdicts_[tile]); }
  DatumPtr take_draft(Index tile) { return std::move(drafts_[tile]); }

  /// For a task that has read the windows of this step's inputs.
  ComponentSource source_in(const std::vector<TaskWindow>& inputs, TaskContext& context) const;

 private:
  struct Level {
    Size regions;
    std::vector<DatumPtr> summaries;
  };

  void submit(Index tile, const std::vector<Window>& windows) override;
  void summarise(const ComponentSource& source, TaskContext& context, Output summary,
                 std::optional<Output> draft) const;
  Level join_level(const Level& below);
  std::vector<DatumPtr> split_level(const Level& below, const std::vector<DatumPtr>& verdicts);

  bool value_;
  Connectivity connectivity_;
  const ComponentFilter* filter_ = nullptr;
  DatumSeries series_;
  DatumSeries draft_series_;
  std::vector<DatumPtr> drafts_;
  std::vector<DatumPtr> summaries_;
  std::vector<DatumPtr> verdicts_;
  std::vector<std::optional<bool>> constants_;
};

}  // namespace tilewave::detail
