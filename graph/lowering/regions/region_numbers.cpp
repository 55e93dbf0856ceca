#include <numeric>
#include <utility>

#include "tilewave/graph/lowering/regions/region_tree.hpp"

namespace tilewave::detail {
namespace {

/// The regions whose first pixels lie in the tile, in raster order.
std::vector<Index> beginning_in(const Box& tile, const std::vector<RegionFacts>& regions) {
  std::vector<Index> own;
  for (Index region = 0; region < std::ssize(regions); ++region) {
    if (tile.holds(pixel_of(regions[region].first))) own.push_back(region);
  }
  std::sort(own.begin(), own.end(),
            [&](Index a, Index b) { return regions[a].first < regions[b].first; });
  return own;
}

}  // namespace

/// For each tile of a band, which is a row of tiles, and for each of its rows of pixels: how many
/// of the band's regions begin before it.
DatumPtr RegionTreeStep::submit_row_starts(Index band, Index& total) {
  const Index first_tile = grid.tile_in({0, band});
  Task sum(site.node.name + ": number rows", owner(first_tile));
  std::vector<Input> inputs;
  for (Index tile = first_tile; tile < first_tile + grid.tiles().width; ++tile) {
    Task task = task_on_facts(tile, "count");
    const DatumPtr counts = run.queue.new_datum(task.rank);
    task.body = [box = grid.box(tile), state = task.read(tiles[tile].state),
                 verdicts = task.read(tiles[tile].verdicts),
                 output = task.write(counts)](TaskContext& context) {
      std::vector<Index> in_row(box.height());
      for (const RegionFacts& region :
           TileRegions::load(context.bytes(state))
               .complete(SectionReader(context.bytes(verdicts)).next<RegionFacts>())) {
        if (const Point first = pixel_of(region.first); box.holds(first))
          ++in_row[first.y - box.begin.y];
      }
      context.store(output, in_row);
    };
    run.queue.submit(std::move(task));
    inputs.push_back(sum.read(counts));
  }
  DatumPtr datum = run.queue.new_datum(sum.rank);
  sum.body = [&total, inputs, rows = grid.box(first_tile).height(),
              output = sum.write(datum)](TaskContext& context) {
    std::vector<Index> starts;
    for (const Input input : inputs) {
      const auto counts = SectionReader(context.bytes(input)).next<Index>();
      starts.insert(starts.end(), counts.begin(), counts.end());
    }
    for (Index row = 0; row < rows; ++row) {
      for (Index at = row; at < std::ssize(starts); at += rows)
        total += std::exchange(starts[at], total);
    }
    context.store(output, starts);
  };
  run.queue.submit(std::move(sum));
  return datum;
}

void RegionTreeStep::number() {
  std::vector<Index>& above = regions_above_;
  std::vector<DatumPtr> row_starts;
  for (Index band = 0; band < grid.tiles().height; ++band)
    row_starts.push_back(submit_row_starts(band, above[band + 1]));
  run.wait_and_sum(above);
  std::partial_sum(above.begin(), above.end(), above.begin());

  for (const Index tile : run.placement(grid).order) {
    const Point cell = grid.cell(tile);
    Task task = task_on_facts(tile, "number");
    Amend give_ids = [box = grid.box(tile), column = cell.x, first_id = above[cell.y] + 1,
                      input = task.read(row_starts[cell.y])](
                         TaskContext& context, TileRegions& regions,
                         const std::vector<RegionFacts>& whole) {
      const auto starts = SectionReader(context.bytes(input))
                              .next<Index>()
                              .subspan(column * box.height(), box.height());
      std::vector<Index> next(starts.begin(), starts.end());
      for (const Index region : beginning_in(box, whole))
        regions.parts[region].region.id =
            first_id + next[pixel_of(whole[region].first).y - box.begin.y]++;
    };
    submit_tile_pass(tile, std::move(task), RegionPass::number, std::move(give_ids));
  }
}

}  // namespace tilewave::detail
