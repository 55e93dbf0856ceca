#include "tilewave/graph/lowering/lines/line_step.hpp"

#include <utility>

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/patterns/line_sweep.hpp"

namespace tilewave::detail {
namespace {

Index input_bytes(const Site& site) {
  Index bytes = 0;
  for (const Port* input : site.inputs) bytes += input->format.pixel_bytes();
  return bytes;
}

}  // namespace

LineStep::LineStep(const Site& where, const LineSweep& sweep, const LineStep* earlier)
    : Step(where),
      sweep_(sweep),
      axes_(static_cast<int>(sweep.axes.size())),
      division_(earlier != nullptr && does_the_same(*earlier) ? earlier->division_
                                                              : std::make_shared<Division>()) {
  tells_progress = true;
  // In an iteration, the first round's input has another maker than the others'.
  variant = ", " + to_string(sweep.format);
}

bool LineStep::does_the_same(const LineStep& other) const {
  return grid == other.grid && sweep_.axes == other.sweep_.axes && cost == other.cost &&
         sweep_.format == other.sweep_.format && input_bytes(site) == input_bytes(other.site);
}

LineStep::Division LineStep::divide() const {
  const Settings& settings = run.settings;
  const LineWork work{.grid = grid,
                      .owner = run.fixed_owners(grid),
                      .axes = sweep_.axes,
                      .ranks = run.ranks().count(),
                      .workers = settings.workers,
                      .link = settings.link,
                      .seconds_per_pixel = 1e-9 * cost / axes_,
                      .input_bytes = input_bytes(site),
                      .output_bytes = sweep_.format.pixel_bytes(),
                      .carry_bytes = (sweep_.forward_numbers + sweep_.backward_numbers) *
                                     Index{sizeof(double)} / 2};
  if (settings.decomposition == Decomposition::slice) return plan_slicing(work);
  Pipeline pipeline = plan_pipeline(work);
  if (settings.decomposition == Decomposition::mesh) return pipeline;
  Slicing slicing = plan_slicing(work);
  const bool spills = slicing.bytes > settings.memory_bytes / 2;
  if (spills || pipeline.seconds <= slicing.seconds) return pipeline;
  return slicing;
}

void LineStep::sweep_ahead() {
  if (std::holds_alternative<std::monostate>(*division_)) *division_ = divide();
  tiles_.resize(grid.count());
  if (const auto* pipeline = std::get_if<Pipeline>(division_.get())) {
    run.report.decomposition = Decomposition::mesh;
    sweep(*pipeline);
  } else {
    run.report.decomposition = Decomposition::slice;
    sweep(std::get<Slicing>(*division_));
  }
  tiles_ = std::vector<Tile>();
}

void LineStep::submit(Index tile, const std::vector<Window>& windows) {
  tiles_[tile] = {windows, std::vector<Window>(axes_, {grid.box(tile), sweep_.format})};
}

const std::vector<Window>& LineStep::inputs_of(Index tile) {
  visit(tile);
  return tiles_[tile].inputs;
}

Task LineStep::task_on(const Box& box, int rank, const std::string& stage, int axis,
                       double share) const {
  Task task = task_for(grid.tile_at(box.begin), stage);
  task.rank = rank;
  task.where->corner = box.begin;
  task.variant += std::string(", along ") + "xyz"[static_cast<int>(sweep_.axes[axis])];
  task.estimate.nanoseconds = share * cost / axes_ * static_cast<double>(box.size().pixels());
  return task;
}

void LineStep::run_sweep(const LineCall& call, const Processor& processor) const {
  const bool is_backward = call.output.data != nullptr;
  if (processor.gpu != nullptr) {
    (is_backward ? sweep_.cuda_backward : sweep_.cuda_forward)(call, *processor.gpu);
  } else {
    (is_backward ? sweep_.backward : sweep_.forward)(call, processor.scratch);
  }
}

void LineStep::combine(Index tile) {
  const std::vector<Window> results = std::exchange(tiles_[tile], {}).results;
  run.advance(cost * static_cast<double>(grid.box(tile).size().pixels()));
  if (axes_ == 1 && results[0].pieces.size() == 1) return site.output->put(tile, results[0].tile());
  Task task = task_for(tile, "combine");
  task.estimate.nanoseconds = 1e9 * LineWork::copy_seconds_per_byte * axes_ *
                              static_cast<double>(sweep_.format.bytes(grid.box(tile).size()));
  submit_pixels(
      task, *site.output, tile,
      [this, inputs = read_windows(task, results)](TaskContext& context, const View& output) {
        if (axes_ == 1) return inputs[0].copy_to(context, output);
        run_kernel(sweep_.combine, sweep_.cuda_combine, context.processor(),
                   views_of(inputs, context), output);
      });
}

void lower(const Site& site, const LineSweep& sweep, Schedule& schedule) {
  const LineStep* earlier = nullptr;
  for (auto step = schedule.steps.rbegin(); step != schedule.steps.rend() && earlier == nullptr;
       ++step)
    earlier = dynamic_cast<const LineStep*>(step->get());
  schedule.add<LineStep>(site, sweep, earlier);
}

}  // namespace tilewave::detail
