#include "tilewave/graph/lowering/run_context.hpp"

namespace tilewave::detail {

RunContext::RunContext(Engine& engine, const Settings& chosen)
    : settings(chosen), queue(engine, chosen.limits, chosen.devices) {}

RunContext::GridPlan& RunContext::plan_of(const TileGrid& grid) {
  const Size image = grid.image_size();
  const Size tile = grid.tile_size();
  return grids_[{image.width, image.height, image.depth, tile.width, tile.height, tile.depth}];
}

void RunContext::suggest_costs(const TileGrid& grid, std::vector<double> costs) {
  if (GridPlan& plan = plan_of(grid); plan.costs.empty()) plan.costs = std::move(costs);
}

const std::vector<double>& RunContext::costs(const TileGrid& grid) {
  std::vector<double>& costs = plan_of(grid).costs;
  for (Index tile = std::ssize(costs); tile < grid.count(); ++tile) {
    costs.push_back(static_cast<double>(grid.box(tile).size().pixels()));
  }
  return costs;
}

const Placement& RunContext::placement(const TileGrid& grid) {
  std::optional<Placement>& placement = plan_of(grid).placement;
  if (!placement) placement = place_along_curve(grid, costs(grid), ranks().count());
  return *placement;
}

const OutputFile& RunContext::open_output(const std::filesystem::path& path) {
  std::string draft;
  on_first_rank([&] { draft = outputs_.emplace_back(path).draft(); });
  ranks().broadcast_resized(draft, 0);
  queue.together([&] {
    if (ranks().rank() != 0) outputs_.emplace_back(path, draft);
  });
  return outputs_.back();
}

void RunContext::commit_outputs() {
  queue.together([&] {
    for (OutputFile& file : outputs_) file.close();
  });
  on_first_rank([&] {
    for (OutputFile& file : outputs_) file.commit();
  });
}

void RunContext::on_first_rank(const std::function<void()>& work) {
  queue.together([&] {
    if (ranks().rank() == 0) work();
  });
}

void RunContext::wait_and_sum(std::span<Index> values) {
  queue.barrier();
  ranks().sum(values);
}

}  // namespace tilewave::detail
