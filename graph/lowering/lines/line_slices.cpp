#include <utility>

#include "tilewave/graph/lowering/lines/line_step.hpp"

namespace tilewave::detail {
namespace {

/// A part of an image that a task writes to a datum.
struct Cutting {
  Output output;
  Index offset;
  Box box;
};

void fill_cuttings(const ConstView& from, const std::vector<Cutting>& cuttings,
                   TaskContext& context) {
  std::vector<PixelCopy> copies;
  copies.reserve(cuttings.size());
  for (const auto& [output, offset, box] : cuttings) {
    copies.push_back(
        {from, View::packed(context.bytes(output).data() + offset, box, from.format), box});
  }
  context.processor().copy(copies);
}

}  // namespace

void LineStep::sweep(const Slicing& slicing) {
  // For each axis and each of its bundles, a window of each input.
  std::vector<std::vector<std::vector<Window>>> bundles(axes_);
  for (const Index tile : run.placement(grid).order) {
    for (int axis = 0; axis < axes_; ++axis) {
      if (grid.tiles().*extent_along(sweep_.axes[axis]) > 1) {
        cut(tile, axis, bundles[axis]);
      } else {
        sweep_tile({tile, axis, true}, {});
      }
    }
    tiles_[tile].inputs.clear();
  }
  for (const Slicing::Bundle& bundle : slicing.bundles)
    sweep_bundle(bundle, std::exchange(bundles[bundle.axis][bundle.number], {}));
  for (const Index tile : run.placement(grid).order) combine(tile);
}

/// All inputs' parts of a bundle travel in one datum.
void LineStep::cut(Index tile, int axis, std::vector<std::vector<Window>>& bundles) {
  const std::vector<Window>& windows = inputs_of(tile);
  const TileGrid lines = grid.in_lines(sweep_.axes[axis]);
  bundles.resize(lines.count());
  Task task = task_on(grid.box(tile), owner(tile), "cut", axis, 0.3);
  std::vector<std::vector<Cutting>> cuttings(windows.size());
  lines.visit_under(grid.box(tile), [&](Index bundle) {
    const Box box = intersection(lines.box(bundle), grid.box(tile));
    std::vector<Index> offsets{0};
    for (const Window& window : windows)
      offsets.push_back(offsets.back() + round_up(window.format.bytes(box.size()), sizeof(Word)));
    const DatumPtr datum = run.queue.new_datum(task.rank, offsets.back());
    const Output output = task.write(datum);
    for (std::size_t input = 0; input < windows.size(); ++input) {
      if (bundles[bundle].size() == input)
        bundles[bundle].push_back({lines.box(bundle), windows[input].format});
      bundles[bundle][input].pieces.push_back({box, {datum}, offsets[input]});
      cuttings[input].push_back({output, offsets[input], box});
    }
  });
  task.body = [cuttings = std::move(cuttings),
               inputs = read_windows(task, windows)](TaskContext& context) {
    for (std::size_t input = 0; input < inputs.size(); ++input)
      fill_cuttings(inputs[input].view(context), cuttings[input], context);
  };
  run.queue.submit(std::move(task));
}

void LineStep::sweep_bundle(const Slicing::Bundle& bundle, const std::vector<Window>& inputs) {
  const Box whole = inputs[0].box;
  Task task = task_on(whole, bundle.rank, "whole lines", bundle.axis, 1.3);
  std::vector<Cutting> cuttings;
  grid.visit_under(whole, [&](Index tile) {
    const Box box = intersection(whole, grid.box(tile));
    const DatumPtr datum = run.queue.new_datum(task.rank, sweep_.format.bytes(box.size()));
    tiles_[tile].results[bundle.axis].pieces.push_back({box, {datum}});
    cuttings.push_back({task.write(datum), 0, box});
  });
  task.body = [this, whole, axis = sweep_.axes[bundle.axis], cuttings = std::move(cuttings),
               windows = read_windows(task, inputs)](TaskContext& context) {
    const View result = context.processor().image(whole, sweep_.format);
    run_sweep({axis, views_of(windows, context), result}, context.processor());
    fill_cuttings(result, cuttings, context);
  };
  run.queue.submit(std::move(task));
}

}  // namespace tilewave::detail
