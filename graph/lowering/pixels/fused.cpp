#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/pixels/fused_program.hpp"

namespace tilewave::detail {
namespace {

class FusedStep final : public Step {
 public:
  FusedStep(const Site& where, const std::vector<Site>& members, const std::vector<Port*>& results,
            FusedProgram program)
      : Step(where), program_(std::move(program)) {
    cost = 0;
    for (const Site& member : members) {
      name_ += (name_.empty() ? "" : "+") + member.node.name;
      cost += member.node.cost;
      has_cuda_ = has_cuda_ && member.node.traits().has_cuda;
    }
    for (Port* result : results) supplies(result);
  }

  std::vector<Need> needs(Index tile) const override {
    std::vector<Need> all;
    for (Port* input : site.inputs) {
      all.push_back(
          {input, wanted_part(tile).grown(program_.reach(static_cast<int>(all.size()))), tile});
    }
    return all;
  }

  Task main_task(Index tile) const override {
    Task task = task_for_part(tile);
    task.codelet = name_;
    task.has_cuda = has_cuda_;
    return task;
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (const auto constants = fold(windows)) {
      for (std::size_t index = 0; index < supplied.size(); ++index) {
        supplied[index]->put(tile, {nullptr, (*constants)[index]});
      }
      return;
    }
    Task task = main_task(tile);
    const Input held = task.read(resource_ ? run.datum_of(*resource_, task.rank) : nullptr);
    std::vector<TileValue> values;
    std::vector<TaskTile> outputs;
    for (Port* result : supplied) {
      auto [place, value] = result->write(task, tile);
      outputs.push_back(place);
      values.push_back(std::move(value));
    }
    task.body = [this, part = wanted_part(tile), inputs = read_windows(task, windows), outputs,
                 held](TaskContext& context) { compute(context, part, inputs, outputs, held); };
    run.queue.submit(std::move(task));
    for (std::size_t index = 0; index < values.size(); ++index)
      supplied[index]->put(tile, std::move(values[index]));
  }

  void compute(TaskContext& context, const Box& tile, const std::vector<TaskWindow>& windows,
               const std::vector<TaskTile>& outputs, Input resource) const {
    const Processor& processor = context.processor();
    const bool is_whole = processor.gpu != nullptr || is_alone_;
    // A datum is rounded up to whole words.
    const ConstBytes bytes =
        context.bytes(resource).first(resource_ ? resource_->bytes().size() : 0);
    std::vector<View> results;
    results.reserve(outputs.size());
    for (const TaskTile& output : outputs) results.push_back(output.view(context).part(tile));
    std::vector<View> inputs;
    for (const Box& strip : is_whole ? std::vector{tile} : program_.strips(tile)) {
      const Processor::Scope scope(processor);
      inputs.clear();
      for (const TaskWindow& window : windows) {
        const Point margin = program_.margin(static_cast<int>(inputs.size()));
        // Only what lies outside the image is written to, and that is always in scratch memory.
        const ConstView view = window.view(context, strip.grown(margin));
        inputs.push_back({const_cast<std::byte*>(view.data), view.box, view.format, view.row_stride,
                          view.plane_stride});
      }
      program_.run(strip, grid.bounds(), inputs, results, processor, bytes);
    }
  }

  std::optional<std::vector<Pixel>> fold(const std::vector<Window>& windows) {
    if (is_alone_) return std::nullopt;
    std::vector<Pixel> inputs;
    std::string key;
    for (const Window& window : windows) {
      const std::optional<Pixel> constant = window.constant();
      if (!constant) return std::nullopt;
      key += inputs.emplace_back(*constant).key();
    }
    const auto [known, is_new] = folded_.try_emplace(key);
    if (is_new) known->second = program_.fold(inputs);
    return known->second;
  }

  FusedProgram program_;
  const std::optional<Resource>& resource_ = site.node.traits().resource;
  bool is_alone_ = site.node.traits().fusion == Fusion::alone;
  std::string name_;
  bool has_cuda_ = true;
  std::map<std::string, std::optional<std::vector<Pixel>>> folded_;
};

int place_in(const std::vector<Port*>& ports, const Port* port) {
  return static_cast<int>(std::find(ports.begin(), ports.end(), port) - ports.begin());
}

}  // namespace

void lower_fused(const std::vector<Site>& sites, const std::vector<Port*>& results,
                 Schedule& schedule) {
  std::vector<Port*> made;
  std::vector<Port*> inputs;
  std::vector<PixelFormat> formats;
  for (const Site& site : sites) {
    for (Port* port : site.inputs) {
      if (port->kind != NodeKind::image || place_in(made, port) < std::ssize(made) ||
          place_in(inputs, port) < std::ssize(inputs)) {
        continue;
      }
      inputs.push_back(port);
      formats.push_back(port->format);
    }
    made.push_back(site.output);
  }
  std::vector<Port*> registers = inputs;
  registers.insert(registers.end(), made.begin(), made.end());

  std::vector<FusedProgram::Instruction> instructions;
  for (const Site& site : sites) {
    instructions.push_back({.node = &site.node, .checks_halo = site.run.settings.checks_halos});
    for (const Port* port : site.inputs) {
      if (port->kind == NodeKind::image) {
        instructions.back().operands.push_back(place_in(registers, port));
      } else {
        instructions.back().statistics.push_back(&port->numbers);
      }
    }
  }
  std::vector<int> result_registers;
  result_registers.reserve(results.size());
  for (const Port* port : results) result_registers.push_back(place_in(registers, port));
  schedule.add<FusedStep>(sites[0].reading(inputs), sites, results,
                          FusedProgram(formats, instructions, result_registers));
}

}  // namespace tilewave::detail
