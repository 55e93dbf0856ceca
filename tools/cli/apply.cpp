#include <fmt/ranges.h>

#include "cli/console.hpp"

namespace tilewave::cli {
namespace {

bool takes_a_mask(const InputRule& rule) { return rule.types == std::vector{SampleType::binary}; }

Image read_input(const ApplyCommand& command, std::size_t index, Workflow& flow,
                 const Runtime& runtime, SourcePtr& source) {
  const std::vector<InputRule>& rules = command.operation->declaration().inputs;
  const std::filesystem::path& path = command.inputs[index];
  OpenOptions open = command.open;
  open.stored_values = takes_a_mask(rules[index]) || rules[index].kind == NodeKind::objects ||
                       rules[index].name == "labels";
  // One mask may go with one scene or plane of an image.
  if (rules.size() > 1 && open.scene && count_scenes(path) == 1) open.scene.reset();
  if (rules.size() > 1 && open.plane > 1 &&
      flow.read(path, {.open = {open.scene}}).size().depth == 1)
    open.plane.reset();
  const std::string doubt =
      mpp_contradiction(flow.read(path, {.open = open}).info().mpp, command.mpp);
  if (!doubt.empty() && runtime.rank() == 0)
    print_problem(fmt::format("warning: {}: {}", path.string(), doubt));
  if (rules[index].kind == NodeKind::objects) source = open_image(path, open);
  return flow.read(path, {.mpp = command.mpp, .open = open});
}

/// Files hold plain images, of which masks and objects are made.
std::vector<Node> inputs_of(const ApplyCommand& command, const CommonOptions& common,
                            Workflow& flow, Runtime& runtime) {
  std::vector<Node> inputs;
  for (const InputRule& rule : command.operation->declaration().inputs) {
    SourcePtr objects;
    runtime.on_every_rank([&] {
      const Image image = read_input(command, inputs.size(), flow, runtime, objects);
      inputs.push_back(takes_a_mask(rule) ? where_not_zero(image) : image);
    });
    if (objects)
      inputs.back() = objects_in(Image(inputs.back()),
                                 inspect_objects(runtime, objects, command.objects, common.run));
  }
  return inputs;
}

Node build(const ApplyCommand& command, const std::vector<Node>& inputs) {
  return (*command.operation)(inputs, command.arguments);
}

/// Rows say which label of the file they are of.
Table labelled(const Table& table) {
  const bool lacks_them = has_labels(objects_of(table)) && table.columns()[0] != "label";
  return lacks_them ? join(labels_of(objects_of(table)).table(), table) : table;
}

Image painted(const Objects& objects) {
  return has_labels(objects) ? paint(labels_of(objects)) : label(objects);
}

}  // namespace

std::vector<const Operation*> applicable_operations() {
  std::vector<const Operation*> all = operations();
  std::erase_if(all, [](const Operation* operation) {
    const std::vector<InputRule>& rules = operation->declaration().inputs;
    return std::any_of(rules.begin(), rules.end(), [](const InputRule& rule) {
      return rule.kind != NodeKind::image && rule.kind != NodeKind::objects;
    });
  });
  return all;
}

ExitStatus run(const LinesCommand& command, const CommonOptions& common, Runtime& runtime) {
  std::vector<std::filesystem::path> outputs{command.detection.output};
  outputs.insert(outputs.end(), command.best_filter.begin(), command.best_filter.end());
  std::vector<std::filesystem::path> files = outputs;
  files.push_back(command.detection.inputs[0]);
  files.insert(files.end(), command.detection.argument_files.begin(),
               command.detection.argument_files.end());
  check_side_outputs(common, files, runtime);
  Workflow flow;
  const std::vector<Node> given = inputs_of(command.detection, common, flow, runtime);
  runtime.on_every_rank([&] {
    const Image all(build(command.detection, given));
    for (int index = 0; index < std::ssize(outputs); ++index) {
      if (!outputs[index].empty()) flow.write(channel(all, index), outputs[index], common.images);
    }
  });
  run_workflow(flow, "lines", common, runtime);
  return done;
}

ExitStatus run(const RegionsCommand& command, const CommonOptions& common, Runtime& runtime) {
  check_side_outputs(common,
                     {command.sweep.inputs[0], command.sweep.output, command.labels, command.table},
                     runtime);
  Workflow flow;
  const std::vector<Node> given = inputs_of(command.sweep, common, flow, runtime);
  runtime.on_every_rank([&] {
    const Regions regions(build(command.sweep, given));
    flow.write(mean_colours(regions), command.sweep.output, common.images);
    if (!command.labels.empty()) flow.write(label(regions), command.labels, common.images);
    if (!command.table.empty()) flow.write(measure(regions), command.table);
  });
  run_workflow(flow, "regions", common, runtime);
  return done;
}

ExitStatus run(const ApplyCommand& command, const CommonOptions& common, Runtime& runtime) {
  std::vector<std::filesystem::path> files = command.inputs;
  files.insert(files.end(), command.argument_files.begin(), command.argument_files.end());
  const std::vector<std::filesystem::path> inputs = files;
  files.push_back(command.output);
  check_side_outputs(common, files, runtime);

  Workflow flow;
  std::optional<Result<std::vector<double>>> numbers;
  const std::vector<Node> given = inputs_of(command, common, flow, runtime);
  runtime.on_every_rank([&] {
    const Node result = build(command, given);
    if (result.kind() == NodeKind::image) flow.write(Image(result), command.output, common.images);
    if (result.kind() == NodeKind::objects)
      flow.write(painted(Objects(result)), command.output, common.images);
    if (result.kind() == NodeKind::regions)
      flow.write(label(Regions(result)), command.output, common.images);
    if (result.kind() == NodeKind::table) flow.write(labelled(Table(result)), command.output);
    if (result.kind() != NodeKind::statistic) return;
    if (command.output.extension() != ".txt") {
      throw UsageError(command.output.string() + ": numbers go to a file whose name ends in .txt");
    }
    numbers = flow.collect(Statistic(result));
  });
  if (numbers) check_outputs({command.output}, inputs, runtime);
  run_workflow(flow, command.operation->declaration().name, common, runtime);
  if (numbers && !common.dry_run) {
    runtime.on_first_rank(
        [&] { save_text(command.output, fmt::format("{}\n", fmt::join(numbers->get(), "\n"))); });
  }
  return done;
}

}  // namespace tilewave::cli
