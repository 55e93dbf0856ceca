#include "tilewave/graph/execution/step.hpp"

namespace tilewave::detail {

bool Step::uses_journal() const {
  // With few tiles, most are under way at any moment.
  constexpr Index fewest_tiles = 8;
  return is_worth_a_journal && run.journal && grid.count() >= fewest_tiles;
}

bool Step::is_in_journal(Index tile) const {
  return uses_journal() && run.journal->has({site.output->lineage, tile});
}

void Step::visit(Index tile) {
  if (done_[tile]) return;
  done_[tile] = true;
  if (is_in_journal(tile)) {
    const DatumPtr datum = site.output->new_variable_datum(tile, owner(tile));
    run.queue.submit(run.journal->loading({site.output->lineage, tile}, datum));
    site.output->put(tile, {datum});
    return;
  }
  const std::vector<Need> needed = needs(tile);
  std::vector<Window> windows;
  windows.reserve(needed.size());
  for (const Need& need : needed) windows.push_back(need.port->take(need));
  submit(tile, windows);
  if (!uses_journal()) return;
  if (const DatumPtr datum = site.output->datum_of(tile))
    run.queue.submit(run.journal->saving({site.output->lineage, tile}, datum));
}

Box Step::wanted_part(Index tile) const {
  if (!run.resumes()) return grid.box(tile);
  Box part;
  for (const Port* port : supplied) part = hull(part, port->wanted_part(tile));
  return part;
}

Task Step::task_for(Index tile, const std::string& stage) const {
  Task task(stage.empty() ? site.node.name : site.node.name + ": " + stage, owner(tile));
  const Box box = grid.box(tile);
  task.where = {box.begin, grid.image_size()};
  task.variant = variant + cost_class();
  task.estimate.nanoseconds = cost * static_cast<double>(box.size().pixels());
  const Work work = site.node.traits().work;
  // Even an empty tile has to be looked through.
  if (work == Work::pixels_and_content)
    task.estimate.nanoseconds *= (1 + run.density(grid, tile)) / 2;
  if (work == Work::content) task.estimate.nanoseconds *= run.density(grid, tile);
  if (work == Work::objects) task.estimate = estimate_by_objects();
  task.has_cuda = site.node.traits().has_cuda;
  return task;
}

Task Step::task_for_part(Index tile) const {
  Task task = task_for(tile);
  task.estimate.nanoseconds *= static_cast<double>(wanted_part(tile).size().pixels()) /
                               static_cast<double>(grid.box(tile).size().pixels());
  return task;
}

const std::string& Step::cost_class() const {
  if (cost_class_.empty()) {
    cost_class_ =
        ", cost class " + std::to_string(std::lround(2 * std::log2(std::max(cost, 1e-3))));
  }
  return cost_class_;
}

}  // namespace tilewave::detail
