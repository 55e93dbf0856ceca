#include "tilewave/graph/patterns/gate.hpp"
#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/sinks/collect.hpp"

namespace tilewave::detail {
namespace {

/// Pixel `p` of `pixels` lies in cell `p * cells / pixels`, whatever the tiles are.
struct CellAxis {
  Index pixels;
  Index cells;

  Index cell_of(Index pixel) const { return pixel * cells / pixels; }
  Index first_pixel(Index cell) const { return divide_up(cell * pixels, cells); }
};

class GateStep final : public Step {
 public:
  GateStep(const Site& where, const Gate& gate, const Raster& cells, Size cell_count)
      : Step(where),
        fill_(where.output->format, gate.fill),
        cells_(cells),
        x_{grid.image_size().width, cell_count.width},
        y_{grid.image_size().height, cell_count.height} {
    supplies(site.output);
  }

  void begin() override {
    std::vector<double> costs;
    for (Index tile = 0; tile < grid.count(); ++tile) {
      const Box cells = cells_under(grid.box(tile));
      Index set = 0;
      for (Index y = cells.begin.y; y < cells.end.y; ++y) {
        set += bits::count(cells_.view().row<Word>(y), cells.begin.x, cells.end.x);
      }
      const double share = static_cast<double>(set) / static_cast<double>(cells.size().pixels());
      shares_.push_back(share);
      // An empty tile is free, and any other must at least be read.
      costs.push_back((set == 0 ? 0 : (1 + share) / 2) *
                      static_cast<double>(grid.box(tile).size().pixels()));
    }
    run.suggest_costs(grid, std::move(costs));
    run.report.tiles_skipped =
        std::max<Index>(run.report.tiles_skipped, std::count(shares_.begin(), shares_.end(), 0));
  }

  std::vector<Need> needs(Index tile) const override {
    return shares_[tile] > 0 ? std::vector<Need>{{site.inputs[0], wanted_part(tile)}}
                             : std::vector<Need>{};
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (windows.empty() || windows[0].constant() == fill_) {
      site.output->put(tile, {nullptr, fill_});
    } else if (shares_[tile] == 1) {
      site.output->put(tile, windows[0].tile());
    } else {
      Task task = task_for(tile);
      submit_pixels(
          task, *site.output, tile,
          [this, input = TaskWindow(task, windows[0])](TaskContext& context, const View& pixels) {
            input.copy_to(context, pixels);
            context.processor().fill(pixels, unset_cells_under(pixels.box), fill_);
          });
    }
  }

  Box cells_under(const Box& box) const {
    return {{x_.cell_of(box.begin.x), y_.cell_of(box.begin.y), 0},
            {x_.cell_of(box.end.x - 1) + 1, y_.cell_of(box.end.y - 1) + 1, 1}};
  }

  /// In pixels, with neighbours in a row as one box.
  std::vector<Box> unset_cells_under(const Box& box) const {
    std::vector<Box> unset;
    const Box cells = cells_under(box);
    for (Index y = cells.begin.y; y < cells.end.y; ++y) {
      const Word* row = cells_.view().row<Word>(y);
      for (Index x = cells.begin.x; x < cells.end.x; ++x) {
        const Index first = x;
        while (x < cells.end.x && !bits::test(row, x)) ++x;
        if (x == first) continue;
        unset.push_back({{x_.first_pixel(first), y_.first_pixel(y), 0},
                         {x_.first_pixel(x), y_.first_pixel(y + 1), 1}});
      }
    }
    return unset;
  }

  Pixel fill_;
  const Raster& cells_;
  CellAxis x_;
  CellAxis y_;
  std::vector<double> shares_;  ///< Of each tile's cells, those that are set.
};

}  // namespace

void lower(const Site& site, const Gate& gate, Schedule& schedule) {
  Port* cells = site.inputs[1];
  const auto& collect =
      schedule.add<CollectStep>(site.in_phase(site.inputs[1]->ready).reading({cells}),
                                [](CollectStep& step) { step.broadcast(); });
  schedule.add<GateStep>(site.reading({site.inputs[0]}), gate, collect.pixels,
                         cells->grid.image_size());
}

}  // namespace tilewave::detail
