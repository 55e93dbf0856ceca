#include <fmt/format.h>

#include "cli/console.hpp"

namespace tilewave::cli {
namespace {

Image where_not_zero(const Image& image) {
  Image mask = channel(image, 0) != 0;
  for (int index = 1; index < image.format().channels; ++index)
    mask = mask | (channel(image, index) != 0);
  return mask;
}

/// Files hold plain images. Masks and objects are taken from their non-zero pixels.
Node adapt(const Image& image, const InputRule& rule, const std::filesystem::path& path) {
  if (rule.kind == NodeKind::objects) {
    if (image.format().type != SampleType::uint8) {
      throw UsageError(
          fmt::format("{}: objects come from an 8-bit mask, and labels that touch would merge; "
                      "if that is meant, run 'apply threshold --value 0' first",
                      path.string()));
    }
    return find_objects(where_not_zero(image));
  }
  return rule.types == std::vector{SampleType::binary} ? where_not_zero(image) : image;
}

bool takes_a_mask(const InputRule& rule) {
  return rule.kind == NodeKind::objects || rule.types == std::vector{SampleType::binary};
}

Node build(const ApplyCommand& command, Workflow& flow, const Runtime& runtime) {
  const std::vector<InputRule>& rules = command.operation->declaration().inputs;
  std::vector<Node> inputs;
  for (std::size_t index = 0; index < rules.size(); ++index) {
    const std::filesystem::path& path = command.inputs[index];
    OpenOptions open = command.open;
    open.stored_values = takes_a_mask(rules[index]);
    // One mask may go with one scene or plane of an image.
    if (rules.size() > 1 && open.scene && count_scenes(path) == 1) open.scene.reset();
    if (rules.size() > 1 && open.plane > 1 &&
        flow.read(path, {.open = {open.scene}}).size().depth == 1)
      open.plane.reset();
    const std::string doubt =
        mpp_contradiction(flow.read(path, {.open = open}).info().mpp, command.mpp);
    if (!doubt.empty() && runtime.rank() == 0)
      print_problem(fmt::format("warning: {}: {}", path.string(), doubt));
    inputs.push_back(
        adapt(flow.read(path, {.mpp = command.mpp, .open = open}), rules[index], path));
  }
  return (*command.operation)(inputs, command.arguments);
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
  runtime.on_every_rank([&] {
    const Image all(build(command.detection, flow, runtime));
    for (int index = 0; index < std::ssize(outputs); ++index) {
      if (!outputs[index].empty()) flow.write(channel(all, index), outputs[index]);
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
  runtime.on_every_rank([&] {
    const Regions regions(build(command.sweep, flow, runtime));
    flow.write(mean_colours(regions), command.sweep.output);
    if (!command.labels.empty()) flow.write(label(regions), command.labels);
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
  runtime.on_every_rank([&] {
    const Node result = build(command, flow, runtime);
    if (result.kind() == NodeKind::image) flow.write(Image(result), command.output);
    if (result.kind() == NodeKind::objects) flow.write(label(Objects(result)), command.output);
    if (result.kind() == NodeKind::regions) flow.write(label(Regions(result)), command.output);
    if (result.kind() == NodeKind::table) flow.write(Table(result), command.output);
    if (result.kind() != NodeKind::statistic) return;
    if (command.output.extension() != ".txt") {
      throw UsageError(command.output.string() + ": numbers go to a file whose name ends in .txt");
    }
    numbers = flow.collect(Statistic(result));
  });
  if (numbers) check_outputs({command.output}, inputs, runtime);
  run_workflow(flow, command.operation->declaration().name, common, runtime);
  if (numbers) {
    runtime.on_first_rank(
        [&] { save_text(command.output, fmt::format("{}\n", fmt::join(numbers->get(), "\n"))); });
  }
  return done;
}

}  // namespace tilewave::cli
