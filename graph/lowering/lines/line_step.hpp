#pragma once

#include "tilewave/graph/execution/step.hpp"
#include "tilewave/graph/patterns/line_sweep.hpp"
#include "tilewave/schedulers/lines/line_plans.hpp"

namespace tilewave::detail {

/// Sweeps whole lines by either decomposition, and combines the axes' results in each tile.
class LineStep final : public Step {
 public:
  using Division = std::variant<std::monostate, Pipeline, Slicing>;

  /// `earlier` may be null. If it does the same work, as in an iteration, the two share a division.
  LineStep(const Site& where, const LineSweep& sweep, const LineStep* earlier);

  void sweep_ahead() override;

 private:
  struct Carries {
    DatumPtr from_before;
    DatumPtr from_after;
    DatumPtr next;
  };
  struct Tile {
    std::vector<Window> inputs;
    std::vector<Window> results;  ///< For each axis.
  };

  void submit(Index tile, const std::vector<Window>& windows) override;
  bool does_the_same(const LineStep& other) const;
  Division divide() const;

  void sweep(const Pipeline& pipeline);
  void sweep(const Slicing& slicing);
  void cut(Index tile, int axis, std::vector<std::vector<Window>>& bundles);
  void sweep_bundle(const Slicing::Bundle& bundle, const std::vector<Window>& inputs);

  const std::vector<Window>& inputs_of(Index tile);
  /// `share` is of the way back along one axis through `box`.
  Task task_on(const Box& box, int rank, const std::string& stage, int axis, double share) const;
  void sweep_tile(const Pipeline::Stage& stage, const Carries& carries);
  void run_sweep(const LineCall& call, const Processor& processor) const;
  void combine(Index tile);

  const LineSweep& sweep_;
  const int axes_;
  std::shared_ptr<Division> division_;
  std::vector<Tile> tiles_;
};

}  // namespace tilewave::detail
