#include "tilewave/graph/patterns/warp.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

class WarpStep final : public Step {
 public:
  WarpStep(const Site& where, const Warp& warp, const Read* source, Port& result)
      : Step(where, result.grid),
        warp_(warp),
        source_(source),
        lent_(source != nullptr ? run.in_place(*source->source) : nullptr),
        result_(result) {
    const auto input_pixels = warp.footprint(grid.bounds()).size().pixels();
    cost = (cost + (source != nullptr && lent_ == nullptr ? Read::cost : 0)) *
           static_cast<double>(input_pixels) / static_cast<double>(grid.image_size().pixels());
    supplies(&result);
    // Blocks of a reduced image are small, and are best made in the order of their inputs.
    visits_all = &result != site.output && source == nullptr && !warp.whole_lines;
  }

  std::vector<Need> needs(Index tile) const override {
    if (source_ != nullptr) return {};
    return {{site.inputs[0], warp_.footprint(grid.box(tile))}};
  }

  Task main_task(Index tile) const override {
    if (source_ == nullptr) return task_for(tile);
    Task task = task_for_part(tile);
    task.codelet = "read+" + task.codelet;
    task.variant = ", " + source_->source->info().kind;
    task.has_cuda = false;
    return task;
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    Task task = main_task(tile);
    if (source_ != nullptr) {
      submit_pixels(task, result_, tile,
                    [this, part = wanted_part(tile)](TaskContext& context, const View& whole) {
                      const View output = whole.part(part);
                      const Box box = warp_.footprint(output.box);
                      if (lent_ != nullptr) return compute(lent_->part(box), output, context);
                      const View input =
                          context.scratch().image(box, source_->source->info().levels[0].format);
                      run.reader.read(*source_->source, source_->level, input, context);
                      compute(input, output, context);
                    });
      return;
    }
    const Box& box = windows[0].box;
    const TileGrid& input_grid = site.inputs[0]->grid;
    const Point centre = box.begin + Point{box.width() / 2, box.height() / 2, box.depth() / 2};
    task.rank = run.placement(input_grid).owner[input_grid.tile_at(centre)];
    submit_pixels(
        task, result_, tile,
        [this, input = TaskWindow(task, windows[0])](TaskContext& context, const View& output) {
          compute(input.view(context), output, context);
        });
  }

  void compute(const ConstView& input, const View& output, TaskContext& context) const {
    run_kernel(warp_.cpu, warp_.cuda, context.processor(), {&input, 1}, output);
  }

  const Warp& warp_;
  const Read* source_;
  const ConstView* lent_;
  Port& result_;
};

/// Puts tiles together from smaller blocks.
class JoinStep final : public Step {
 public:
  explicit JoinStep(const Site& where) : Step(where, where.output->grid) { supplies(site.output); }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    Task task = task_for(tile, "join blocks");
    submit_pixels(
        task, *site.output, tile,
        [blocks = TaskWindow(task, windows[0])](TaskContext& context, const View& pixels) {
          blocks.copy_to(context, pixels);
        });
  }
};

/// A tile of a much reduced image would need more of its input at once than memory holds.
Index block_side(const Warp& warp, const TileGrid& grid) {
  const Index tile = grid.tile_size().width;
  Index side = tile;
  for (; side > 1; side = divide_up(side, 2)) {
    const auto fits = [&](Point corner) {
      const Box input =
          warp.footprint(intersection(Box::at(corner, {side, side, side}), grid.bounds()));
      return std::max({input.width(), input.height(), input.depth()}) <= 2 * tile + tile / 4;
    };
    // The corner of a turned image may lie beyond its input.
    const Point end = grid.bounds().end;
    if (fits({}) && fits({end.x / 2, end.y / 2, end.z / 2})) break;
  }
  return side;
}

}  // namespace

void lower(const Site& site, const Warp& warp, Schedule& schedule) {
  const Read* source = site.inputs[0]->source;
  const Site reading = source != nullptr ? site.reading({}) : site;
  const TileGrid& tiles = site.output->grid;
  const TileGrid blocks = warp.whole_lines ? tiles.in_lines(*warp.whole_lines)
                                           : TileGrid(tiles.image_size(), block_side(warp, tiles));
  if (blocks == tiles) {
    schedule.add<WarpStep>(reading, warp, source, *site.output);
    return;
  }
  Port& port = schedule.ports.emplace_back(site.run, NodeKind::image, blocks, site.output->format);
  schedule.add<WarpStep>(reading, warp, source, port);
  schedule.add<JoinStep>(site.reading({&port}));
}

}  // namespace tilewave::detail
