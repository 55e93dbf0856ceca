#include <fmt/core.h>

#include <set>

#include "tilewave/tilewave.hpp"

namespace tilewave {
namespace {

/// What inputs are made of. They lie in memory, so that no task makes them.
struct Samples {
  Samples(Runtime& runtime, const Raster& picture) {
    Workflow flow;
    const Image rgb = flow.read(memory_source(picture));
    const Image levels = grey(rgb);
    std::vector<Result<Raster>> results;
    for (const Image& image : {levels, rgb, cast(levels, SampleType::float32),
                               levels < quantile(levels, 0.15), cast(rgb, SampleType::float32)})
      results.push_back(flow.collect(image));
    runtime.run(flow);
    for (const Result<Raster>& result : results) images.push_back(result.get());
  }

  /// The first that suits, from the one that is preferred on.
  const Raster* for_rule(const InputRule& rule, std::size_t preferred) const {
    for (std::size_t step = 0; step < images.size(); ++step) {
      const Raster& image = images[(preferred + step) % images.size()];
      const PixelFormat format = image.format();
      if ((rule.channels == 0 || rule.channels == format.channels) &&
          (rule.types.empty() || std::count(rule.types.begin(), rule.types.end(), format.type) > 0))
        return &image;
    }
    return nullptr;
  }

  static constexpr std::size_t kinds = 3;  ///< These first ones are each tried.
  std::vector<Raster> images;
};

struct Trial {
  const Operation& operation;
  std::size_t preferred;
};

std::vector<Node> inputs_for(const Trial& trial, const Samples& samples, Size size,
                             Workflow& flow) {
  const auto read = [&](const InputRule& rule, std::size_t preferred) {
    const Raster* image = samples.for_rule(rule, preferred);
    if (image == nullptr) throw UsageError("there is no sample of that format");
    return flow.read(view_source(image->view().part(Box::of(size))), {.mpp = 0.5});
  };
  std::vector<Node> inputs;
  for (const InputRule& rule : trial.operation.declaration().inputs) {
    if (rule.kind == NodeKind::objects) {
      inputs.push_back(find_objects(read({.types = {SampleType::binary}}, 0)));
    } else if (rule.kind == NodeKind::regions) {
      inputs.push_back(find_regions(read({}, 1)));
    } else if (rule.kind == NodeKind::statistic) {
      inputs.push_back(mean(crop(read({}, 0), Box::of({1, 1}))));
    } else {
      inputs.push_back(read(rule, trial.preferred));
    }
  }
  return inputs;
}

/// Makes the run compute it, and keep next to nothing.
void ask_for(const Node& node, Workflow& flow) {
  if (node.kind() == NodeKind::image) flow.collect(maximum(Image(node)));
  if (node.kind() == NodeKind::objects) flow.collect(count(Objects(node)));
  if (node.kind() == NodeKind::regions) flow.summarise(measure(Regions(node)));
  if (node.kind() == NodeKind::table) flow.summarise(Table(node));
  if (node.kind() == NodeKind::statistic) flow.collect(Statistic(node));
}

bool is_length(const Parameter& parameter) {
  static const std::set<std::string> names{"radius", "sigma", "radius-px", "distance-px"};
  return names.contains(parameter.name);
}

Arguments arguments_for(const Declaration& declaration, double length, Size size) {
  Arguments arguments;
  for (const Parameter& parameter : declaration.parameters) {
    if (parameter.fallback && !is_length(parameter)) continue;
    double number = is_length(parameter) ? length : 3;
    if (parameter.name == "width") number = 0.75 * static_cast<double>(size.width);
    if (parameter.name == "height") number = 0.75 * static_cast<double>(size.height);
    number = std::clamp(parameter.whole ? std::ceil(number) : number, parameter.lowest,
                        parameter.highest);
    if (parameter.is_polygons) {
      arguments.emplace(parameter.name, std::vector<Polygon>(1, {{{0, 0}, {2000, 0}, {0, 2000}}}));
    } else if (!parameter.choices.empty()) {
      arguments.emplace(parameter.name, parameter.choices.back());
    } else if (parameter.is_array && !is_length(parameter)) {
      arguments.emplace(parameter.name, Array({3, 3}, std::vector<double>(9, number)));
    } else {
      arguments.emplace(parameter.name, number);
    }
  }
  return arguments;
}

bool is_of_the_call(const std::string& codelet, const std::string& operation) {
  const std::string node = codelet.substr(0, codelet.find(':'));
  static const std::set<std::string> around{
      "collect", "count",   "highest",   "crop",       "find-objects", "mean",
      "read",    "regions", "summarise", "pack edges", "read+crop",    "measure-regions"};
  return node == operation || !around.contains(node);
}

/// In six tiles, which are smaller if the call is costly. Nothing, if it is refused.
std::optional<OperationTimes> time_of(Runtime& runtime, const Samples& samples, const Trial& trial,
                                      double length, Devices devices,
                                      std::set<std::string>& tried) {
  const Declaration& declaration = trial.operation.declaration();
  const Size whole = samples.images[0].size();
  for (Index tile = std::max(RunOptions::smallest_tile, whole.width / 3);; tile /= 2) {
    const Size size = intersection(Box::of({3 * tile, 2 * tile}), Box::of(whole)).size();
    const RunOptions options{.tile = tile, .devices = devices};
    Workflow flow;
    OperationTimes times;
    try {
      const std::vector<Node> inputs = inputs_for(trial, samples, size, flow);
      ask_for(trial.operation(inputs, arguments_for(declaration, length, size)), flow);
      if (tile > 64 && runtime.forecast(flow, 1, options).seconds > 0.1) continue;
      times.call = declaration.name + " of " + to_string(inputs.back().info().format);
    } catch (const UsageError&) {
      return std::nullopt;
    }
    for (const Parameter& parameter : declaration.parameters) {
      if (is_length(parameter)) times.call += fmt::format(", {} {}", parameter.name, length);
    }
    if (!tried.insert(times.call).second) return std::nullopt;
    try {
      for (const auto& [codelet, time] : runtime.run(flow, options).operations) {
        if (is_of_the_call(codelet, declaration.name)) times.time += time;
      }
    } catch (const UsageError&) {
      return std::nullopt;  // Some can tell only now that a statistic is of another kind.
    }
    return times.time.tasks > 0 ? std::optional(times) : std::nullopt;
  }
}

}  // namespace

std::vector<OperationTimes> time_operations(Runtime& runtime, const Raster& rgb,
                                            const std::vector<double>& lengths, Devices devices) {
  const Samples samples(runtime, rgb);
  std::vector<OperationTimes> all;
  std::set<std::string> tried;
  for (const Operation* operation : operations()) {
    for (std::size_t kind = 0; kind < Samples::kinds; ++kind) {
      for (const double length : lengths) {
        if (auto times = time_of(runtime, samples, {*operation, kind}, length, devices, tried))
          all.push_back(*std::move(times));
      }
    }
  }
  return all;
}

}  // namespace tilewave
