#pragma once

#include "tilewave/graph/execution/port.hpp"

namespace tilewave::detail {

/// Where a step stands in the run.
struct Site {
  RunContext& run;
  const NodeData& node;
  int phase;
  std::vector<Port*> inputs;
  Port* output;
  /// If set, the node makes do with this many pixels around each tile.
  std::optional<Index> ghost;

  Site in_phase(int other) const { return {run, node, other, inputs, output, ghost}; }
  Site reading(std::vector<Port*> others) const {
    return {run, node, phase, std::move(others), output, ghost};
  }
};

/// Turns one node, or one stage of it, into tasks, a tile at a time. A step that `supplies` a port
/// works only on the tiles that others take from it. Any other step visits all its tiles.
class Step {
 public:
  /// Works on the grid of its first input, or else of its output.
  explicit Step(const Site& where)
      : Step(where, where.inputs.empty() ? where.output->grid : where.inputs[0]->grid) {}
  Step(const Site& where, const TileGrid& tile_grid)
      : site(where), grid(tile_grid), cost(where.node.cost), run(where.run), done_(grid.count()) {
    for (const Port* input : site.inputs)
      variant += ", " + input->maker + ' ' + to_string(input->format);
  }
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  /// At the start of its phase.
  virtual void begin() {}
  /// By default, the same tile of each input.
  virtual std::vector<Need> needs(Index tile) const {
    std::vector<Need> all;
    for (Port* input : site.inputs) all.push_back({input, grid.box(tile)});
    return all;
  }
  /// Before the phase's common sweep, for a step whose tiles must come in an order of its own.
  virtual void sweep_ahead() {}
  /// After as many tiles as stay in memory together.
  virtual void end_block() {}
  /// At the end of its phase.
  virtual void finish() {}

  void visit(Index tile);
  /// If so, a run that was killed has done the tile, and it needs nothing.
  bool is_in_journal(Index tile) const;
  /// For a forecast: the task that stands for a tile's work, without data or a body.
  virtual Task main_task(Index tile) const { return task_for(tile); }

  /// In dense tissue.
  static constexpr double pixels_per_byte_of_objects = 6;

  const Site site;
  const TileGrid grid;
  std::vector<Port*> supplied;
  bool visits_all = true;
  double cost;  ///< Nanoseconds per pixel.
  /// If so, it calls `run.advance` itself.
  bool tells_progress = false;

 protected:
  /// Gets a window for each of the tile's needs.
  virtual void submit(Index tile, const std::vector<Window>& windows) = 0;

  void supplies(Port* port) {
    supplied.push_back(port);
    visits_all = false;
    port->make = [this](Index tile) { visit(tile); };
  }

  /// A supplier is done with a tile at once. Any other step may come back to it, so it has to stay.
  int owner(Index tile) const {
    Placement& placement = run.placement(grid);
    if (supplied.empty()) placement.is_fixed[tile] = true;
    return placement.owner[tile];
  }

  /// A band is the tiles among which raster order goes back and forth: a row, or a volume's layer.
  Index band_count() const {
    return grid.image_size().depth > 1 ? grid.tiles().depth : grid.tiles().height;
  }
  Index band_tiles() const { return grid.count() / band_count(); }

  /// A task on the tile's rank, named after the node and the stage. If the node has CUDA
  /// kernels, its body must serve a GPU too.
  Task task_for(Index tile, const std::string& stage = "") const;
  /// All of a tile, unless the run resumes. Most tiles beside those that are left to do are then
  /// needed only for their edges. A step may leave the rest of its tile arbitrary.
  Box wanted_part(Index tile) const;
  Task task_for_part(Index tile) const;

  /// The time follows the objects that a task turns out to get. A declared cost is for dense
  /// tissue.
  TimeEstimate estimate_by_objects() const {
    return {.nanoseconds_per_byte = cost * pixels_per_byte_of_objects};
  }

  /// Submits a task that fills the port's tile, through `fill(context, view)`.
  template <class Fill>
  void submit_pixels(Task& task, Port& port, Index tile, Fill fill) {
    auto [place, value] = port.write(task, tile);
    task.body = [fill = std::move(fill), pixels = place](TaskContext& context) {
      fill(context, pixels.view(context));
    };
    run.queue.submit(std::move(task));
    port.put(tile, std::move(value));
  }

  RunContext& run;
  /// An operation takes another time on other kinds of input, and so has a model for each.
  std::string variant;
  /// Whether its one result has a variable size, and is small beside the work that leads to it.
  bool is_worth_a_journal = false;

 private:
  /// Calls whose costs differ by half or more, as kernels of 3 and of 101 do, never share a model.
  const std::string& cost_class() const;
  bool uses_journal() const;

  mutable std::string cost_class_;
  std::vector<bool> done_;
};

/// The steps of a run, suppliers before their users, and the ports between them.
struct Schedule {
  std::list<Port> ports;
  std::vector<std::unique_ptr<Step>> steps;

  template <class Kind, class... Arguments>
  Kind& add(Arguments&&... arguments) {
    steps.push_back(std::make_unique<Kind>(std::forward<Arguments>(arguments)...));
    return static_cast<Kind&>(*steps.back());
  }
};

}  // namespace tilewave::detail
