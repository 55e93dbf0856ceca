#include <utility>

#include "tilewave/graph/lowering/lines/line_step.hpp"

namespace tilewave::detail {
namespace {

const double* numbers_of(TaskContext& context, Input carry) {
  return reinterpret_cast<const double*>(context.bytes(carry).data());
}

}  // namespace

void LineStep::sweep(const Pipeline& pipeline) {
  std::vector<Carries> waiting(grid.count() * axes_);
  std::vector<int> axes_done(grid.count());
  for (const Pipeline::Stage& stage : pipeline.stages) {
    const auto [tile, axis, is_backward] = stage;
    Carries& own = waiting[tile * axes_ + axis];
    Carries carries = is_backward ? std::exchange(own, {}) : own;
    if (const auto next = grid.neighbour(tile, sweep_.axes[axis], is_backward ? -1 : 1)) {
      const Size size = grid.box(tile).size();
      const Index numbers = size.pixels() / size.*extent_along(sweep_.axes[axis]) *
                            (is_backward ? sweep_.backward_numbers : sweep_.forward_numbers);
      carries.next = run.queue.new_datum(owner(tile), numbers * Index{sizeof(double)});
      Carries& other = waiting[*next * axes_ + axis];
      (is_backward ? other.from_after : other.from_before) = carries.next;
    }
    sweep_tile(stage, carries);
    if (is_backward && ++axes_done[tile] == axes_) combine(tile);
  }
}

void LineStep::sweep_tile(const Pipeline::Stage& stage, const Carries& carries) {
  const Box box = grid.box(stage.tile);
  const std::vector<Window>& windows = inputs_of(stage.tile);
  Task task = stage.is_backward
                  ? task_on(box, owner(stage.tile), "backward", stage.axis, 1)
                  : task_on(box, owner(stage.tile), "forward", stage.axis, LineWork::forward_share);
  std::optional<Output> pixels;
  if (stage.is_backward) {
    const DatumPtr datum = run.queue.new_datum(task.rank, sweep_.format.bytes(box.size()));
    tiles_[stage.tile].results[stage.axis].pieces.push_back({box, {datum}});
    pixels = task.write(datum);
  }
  const auto next = carries.next ? std::optional(task.write(carries.next)) : std::nullopt;
  task.body = [this, box, pixels, next, axis = sweep_.axes[stage.axis],
               inputs = read_windows(task, windows), before = task.read(carries.from_before),
               after = task.read(carries.from_after)](TaskContext& context) {
    const std::vector<ConstView> views = views_of(inputs, context);
    run_sweep({axis, views,
               pixels ? View::packed(context.bytes(*pixels).data(), box, sweep_.format) : View{},
               numbers_of(context, before), numbers_of(context, after),
               next ? reinterpret_cast<double*>(context.bytes(*next).data()) : nullptr},
              context.processor());
  };
  run.queue.submit(std::move(task));
}

}  // namespace tilewave::detail
