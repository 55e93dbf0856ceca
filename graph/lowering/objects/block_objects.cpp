#include "tilewave/graph/patterns/block_objects.hpp"

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/objects/shuffle.hpp"

namespace tilewave::detail {
namespace {

class BlockStep final : public Step {
 public:
  BlockStep(const Site& where, const TileGrid& blocks, const BlockObjects& find,
            ShuffleStep& shuffle)
      : Step(where, blocks), find_(find), shuffle_(shuffle) {}

  std::vector<Need> needs(Index block) const override {
    return {{site.inputs[0], grid.box(block).grown({find_.halo, find_.halo})}};
  }

 private:
  void submit(Index block, const std::vector<Window>& windows) override {
    if (windows[0].constant()) return;
    Task task = task_for(block);
    const TileGrid& tiles = site.inputs[0]->grid;
    task.rank = run.placement(tiles).owner[tiles.tile_at(grid.box(block).begin)];
    shuffle_.scatter(block, task,
                     [this, block, input = TaskWindow(task, windows[0])](TaskContext& context) {
                       const ConstView pixels = input.view(context);
                       ObjectList found;
                       if (uniform_value(pixels)) return found;
                       find_.cpu(pixels, grid.box(block), [&](Object object) {
                         if (object.empty()) return;
                         if (!pixels.box.contains(box_of(object)))
                           throw Error(site.node.name + ": an object lies beyond its block's halo");
                         found.add(object, raster_key(object[0].first()));
                       });
                       return found;
                     });
  }

  const BlockObjects& find_;
  ShuffleStep& shuffle_;
};

}  // namespace

void lower(const Site& site, const BlockObjects& find, Schedule& schedule) {
  const TileGrid blocks(site.output->grid.image_size(), find.block);
  auto& shuffle = schedule.add<ShuffleStep>(site.in_phase(site.phase + 1), blocks);
  schedule.add<BlockStep>(site, blocks, find, shuffle);
}

}  // namespace tilewave::detail
