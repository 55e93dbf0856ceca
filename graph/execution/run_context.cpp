#include "tilewave/graph/execution/run_context.hpp"

#include <fmt/core.h>
#include <utility>
#include "tilewave/io/memory_source.hpp"

namespace tilewave::detail {

RunContext::RunContext(Engine& engine, const Settings& chosen, const RunOptions& options,
                       std::vector<double> speeds)
    : settings(chosen),
      cost_map_(options.costs.get()),
      own_partitioner_(options.own_partitioner),
      speeds_(std::move(speeds)),
      uses_accelerators_(options.devices != Devices::cpu && engine.accelerator_room() > 0),
      queue(engine, chosen.limits, options.devices) {
  if (settings.has_journal) journal.emplace(options.journal.value(), settings.tile, ranks());
}

RunContext::GridPlan& RunContext::plan_of(const TileGrid& grid) {
  const Size image = grid.image_size();
  const Size tile = grid.tile_size();
  return grids_[{image.width, image.height, image.depth, tile.width, tile.height, tile.depth}];
}

void RunContext::suggest_costs(const TileGrid& grid, std::vector<double> costs) {
  const bool has_work =
      std::any_of(costs.begin(), costs.end(), [](double cost) { return cost > 0; });
  if (GridPlan& plan = plan_of(grid); has_work && plan.costs.empty()) plan.costs = std::move(costs);
}

void RunContext::apply_cost_map(const ImageInfo& image) {
  const TileGrid grid = grid_of(image);
  std::vector<double> costs;
  std::vector<double> densities;
  const PerAxis end = image.to_full_resolution(
      {static_cast<double>(image.size.width), static_cast<double>(image.size.height)});
  if (cost_map_ != nullptr && image.origin == PerAxis{} &&
      std::llround(end.x) == cost_map_->image().width &&
      std::llround(end.y) == cost_map_->image().height) {
    for (Index tile = 0; tile < grid.count(); ++tile) {
      costs.push_back(cost_map_->cost(grid.box(tile), image.size));
      densities.push_back(cost_map_->density(grid.box(tile), image.size));
    }
  }
  ranks().broadcast_resized(costs, 0);
  suggest_costs(grid, std::move(costs));
  if (!densities.empty()) plan_of(grid).densities = std::move(densities);
}

double RunContext::density(const TileGrid& grid, Index tile) {
  const std::vector<double>& densities = plan_of(grid).densities;
  return densities.empty() ? 1 : densities[tile];
}

const std::vector<double>& RunContext::costs(const TileGrid& grid) {
  std::vector<double>& costs = plan_of(grid).costs;
  for (Index tile = std::ssize(costs); tile < grid.count(); ++tile) {
    costs.push_back(static_cast<double>(grid.box(tile).size().pixels()));
  }
  return costs;
}

void RunContext::discount(const TileGrid& grid, Index tile) {
  costs(grid);
  plan_of(grid).costs[tile] /= 50;
}

std::vector<int> RunContext::own_partition(const TileGrid& grid) {
  std::vector<int> owner;
  if (!settings.has_own_partitioner) return owner;
  on_first_rank([&] {
    owner = own_partitioner_({grid.image_size(), grid.tiles(), costs(grid), speeds_});
    const auto is_no_rank = [&](int rank) { return rank < -1 || rank >= ranks().count(); };
    if (owner.empty()) return;
    if (std::ssize(owner) != grid.count() || std::any_of(owner.begin(), owner.end(), is_no_rank)) {
      throw UsageError(
          fmt::format("the partitioner must give each of the {} tiles a rank from 0 to {}",
                      grid.count(), ranks().count() - 1));
    }
  });
  ranks().broadcast_resized(owner, 0);
  return owner;
}

const std::vector<int>& RunContext::fixed_owners(const TileGrid& grid) {
  Placement& own = placement(grid);
  if (!std::exchange(plan_of(grid).is_all_fixed, true)) own.is_fixed.assign(grid.count(), true);
  return own.owner;
}

Placement& RunContext::placement(const TileGrid& grid) {
  std::optional<Placement>& placement = plan_of(grid).placement;
  if (!placement)
    placement = place(grid, costs(grid), speeds_, settings.partitioner, own_partition(grid),
                      settings.goes_by_rows);
  return *placement;
}

const OutputFile& RunContext::open_output(const std::filesystem::path& path) {
  std::string hidden;
  if (settings.is_dry) return outputs_.emplace_back(path, hidden);
  // The others learn its hidden name only if they are to write too.
  on_first_rank([&] {
    if (outputs_.emplace_back(path).is_shared()) hidden = outputs_.back().hidden_path();
  });
  ranks().announce_text(hidden);
  queue.together([&] {
    if (ranks().rank() != 0) outputs_.emplace_back(path, hidden);
  });
  return outputs_.back();
}

const OutputTree& RunContext::open_output_tree(const std::filesystem::path& path) {
  std::string hidden;
  if (settings.is_dry) return trees_.emplace_back(path, hidden);
  on_first_rank([&] { hidden = trees_.emplace_back(path).hidden_path(); });
  ranks().announce_text(hidden);
  return ranks().rank() == 0 ? trees_.back() : trees_.emplace_back(path, hidden);
}

void RunContext::close_output(const OutputFile& file) {
  queue.barrier();
  const auto own = std::find_if(outputs_.rbegin(), outputs_.rend(),
                                [&](const OutputFile& other) { return &other == &file; });
  queue.together([&] { own->close(); });
}

void RunContext::commit_outputs() {
  queue.together([&] {
    for (OutputFile& file : outputs_) file.close();
  });
  on_first_rank([&] {
    for (OutputFile& file : outputs_) file.commit();
    for (const OutputTree& tree : trees_) tree.commit();
  });
}

bool RunContext::works_in_place(const ConstView& pixels) {
  if (ranks().count() > 1 || uses_accelerators_ || pixels.format.is_binary()) return false;
  const auto address = static_cast<Index>(reinterpret_cast<std::uintptr_t>(pixels.data));
  const Index sample_bytes = pixels.format.sample_bits() / 8;
  return (address | pixels.row_stride | pixels.plane_stride) % sample_bytes == 0;
}

const ConstView* RunContext::in_place(const ImageSource& source) {
  const ConstView* pixels = pixels_in_memory(source);
  return pixels != nullptr && works_in_place(*pixels) ? pixels : nullptr;
}

DatumPtr RunContext::datum_of(const Resource& resource, int rank) {
  DatumPtr& datum = resources_[{resource.hash(), rank}];
  if (datum) return datum;
  datum = queue.new_datum(rank, std::max<Index>(1, std::ssize(resource.bytes())));
  Task task("load resource", rank);
  task.estimate.nanoseconds = static_cast<double>(datum->size());
  task.body = [resource, output = task.write(datum)](TaskContext& context) {
    std::copy(resource.bytes().begin(), resource.bytes().end(), context.bytes(output).begin());
  };
  queue.submit(std::move(task));
  return datum;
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
