#pragma once

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/core/objects/volume.hpp"
#include "tilewave/graph/execution/step.hpp"

namespace tilewave::detail {

/// Brings objects, or their pieces, to the tile that holds their first pixel, and joins them there.
/// The step of the phase before scatters them. Only those that start in another tile travel.
class ShuffleStep final : public Step {
 public:
  explicit ShuffleStep(const Site& where) : ShuffleStep(where, where.output->grid) {}
  /// For objects that are found in the tiles of another grid.
  ShuffleStep(const Site& where, const TileGrid& sources);

  /// Submits a task of `tile`, whose body gives the objects or pieces that it has found.
  void scatter(Index tile, Task& task, std::function<ObjectList(TaskContext&)> find);

  void begin() override;
  void finish() override;

 private:
  /// Some objects that one tile has for another, or for itself.
  struct Route {
    Index from;
    Index to;
    Box box;
  };
  struct Sent {
    DatumPtr staying;
    DatumPtr leaving;
    std::vector<Route> routes;  ///< Known only where the task ran.
  };

  void submit(Index tile, const std::vector<Window>& windows) override;
  Index destination(RasterKey key) const {
    return grid.tile_at(voxel_of(pixel_of(key), grid.image_size()));
  }
  bool stays(Index from, Index to) const { return has_one_grid_ && from == to; }

  bool has_one_grid_;
  DatumSeries series_;
  std::vector<Sent> sent_;
  std::vector<std::vector<DatumPtr>> arriving_;
};

}  // namespace tilewave::detail
