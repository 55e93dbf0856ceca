// Every declared operation takes part here, on inputs and arguments made from its declaration.

#include <unistd.h>

#include <fstream>
#include <set>

#include "support/cases.hpp"
#include "tilewave/graph/dag.hpp"

namespace tilewave::test {
namespace {

Node input_for(const InputRule& rule, PixelFormat preferred, Case& trial) {
  if (rule.kind == NodeKind::objects) {
    if (trial.between(0, 2) == 0) {
      Raster labels = plain::make(trial.size, grey_format, [&](Point at, int) {
        return static_cast<double>((at.x / 5 + 3 * (at.y / 7) + at.z / 2) % 11);
      });
      return objects_from_labels(trial.input(labels));
    }
    Raster mask = trial.mask();
    return find_objects(trial.input(mask));
  }
  if (rule.kind == NodeKind::regions) {
    Raster pixels = trial.image(rgb_format);
    return find_regions(trial.input(pixels));
  }
  if (rule.kind == NodeKind::statistic) {
    Raster pixels = trial.image(grey_format);
    return quantile(trial.input(pixels), 0.5);
  }
  PixelFormat format = preferred;
  if (!rule.types.empty() && std::count(rule.types.begin(), rule.types.end(), format.type) == 0) {
    format.type = rule.types[trial.between(0, std::ssize(rule.types) - 1)];
  }
  if (rule.name == "labels" && format.type == SampleType::float32) format.type = SampleType::int32;
  if (rule.channels != 0 || format.is_binary()) format.channels = std::max(1, rule.channels);
  Raster pixels = trial.image(format);
  if (format.type == SampleType::float32) {
    for (const Point at : plain::pixels_of(trial.size)) pixels.set(at, pixels.get(at) / 7);
  }
  return trial.input(pixels, 1);
}

Array array_for(const Parameter& parameter, Case& trial) {
  const auto size = trial.one_of<Size>({{1, 1}, {3, 1}, {3, 2}, {4, 3}, {2, 3, 2}});
  std::vector<double> values(size.pixels());
  for (double& value : values) {
    value = std::clamp(static_cast<double>(trial.between(-4, 8)) / 4, parameter.lowest,
                       parameter.highest);
  }
  return {size, values};
}

Argument argument_for(const Parameter& parameter, Case& trial) {
  if (!parameter.choices.empty()) {
    return parameter.choices[trial.between(0, std::ssize(parameter.choices) - 1)];
  }
  if (parameter.is_polygons) return std::vector<Polygon>{Polygon{{{2, 1}, {60, 9}, {11, 50}}}};
  if (parameter.is_text) return trial.one_of({"basic", "full", "hull,stains"});
  if (parameter.read_resource || (parameter.fallback && trial.between(0, 2) == 0))
    return *parameter.fallback;
  if (parameter.is_array) return array_for(parameter, trial);
  const auto most = parameter.name == "radius" || parameter.name == "steps" || trial.size.depth > 1
                        ? trial.one_of<Index>({2, 5})
                        : trial.one_of<Index>({2, 8, 40});
  const double number = static_cast<double>(trial.between(0, 4 * most)) / 4;
  return std::clamp(parameter.whole ? std::floor(number) : number, parameter.lowest,
                    parameter.highest);
}

/// Tries again if the operation refuses a combination. Some trials begin with volumes.
Node call_at_random(const Operation& operation, Case& trial) {
  if (operation.declaration().name == "lines")
    trial.size = {1 + trial.size.width % 47, 1 + trial.size.height % 5};
  const Size flat = trial.size;
  if (trial.between(0, 2) == 0)
    trial.size = {1 + flat.width % 17, 1 + flat.height % 13, trial.between(2, 9)};
  if (trial.size.depth > 1) trial.tile = trial.between(4, 9);
  for (int attempt = 0;; ++attempt) {
    if (attempt == 20) trial.size = {flat.width % 70 + 1, flat.height % 70 + 1};
    const PixelFormat preferred{
        trial.between(0, 5) == 0 ? SampleType::binary : trial.numeric_type(),
        trial.one_of({1, 1, 3, 5})};
    Arguments arguments;
    for (const Parameter& parameter : operation.declaration().parameters) {
      arguments.emplace(parameter.name, argument_for(parameter, trial));
    }
    try {
      std::vector<Node> inputs;
      for (const InputRule& rule : operation.declaration().inputs)
        inputs.push_back(input_for(rule, preferred, trial));
      return operation(inputs, arguments);
    } catch (const UsageError&) {
      if (attempt == 300) throw;
    }
  }
}

/// The operations of a few calls that have neither a CUDA kernel nor a reason.
std::set<std::string> unexplained(const Operation& operation) {
  std::set<std::string> names;
  for (int number = 0; number < 12; ++number) {
    Case trial(number, 12);
    const Node result = call_at_random(operation, trial);
    const detail::Dag& dag = *detail::NodeAccess::dag(result);
    for (int id = 0; id < dag.size(); ++id) {
      const detail::NodeData& node = dag.node(id);
      const bool is_for_the_cpu = node.read() != nullptr || node.pattern.as<Gather>() != nullptr;
      if (!is_for_the_cpu && !node.traits().has_cuda && !node.explains_cpu_only)
        names.insert(node.name);
    }
  }
  return names;
}

/// Adds the node as an output, and returns what reads that after a run.
std::function<std::string()> observe(const Node& node, Case& trial) {
  Workflow& flow = trial.flow;
  if (node.kind() == NodeKind::objects) return observe(label(Objects(node)), trial);
  if (node.kind() == NodeKind::regions) return observe(label(Regions(node)), trial);
  if (node.kind() == NodeKind::statistic) {
    return [numbers = flow.collect(Statistic(node))] {
      return std::string(reinterpret_cast<const char*>(numbers.get().data()),
                         numbers.get().size() * sizeof(double));
    };
  }
  if (node.kind() == NodeKind::table) {
    const std::string path = runtime().from_first_rank(testing::TempDir() + "tilewave-" +
                                                       std::to_string(getpid()) + ".csv");
    flow.write(Table(node), path);
    return [path] {
      if (runtime().rank() != 0) return std::string();
      std::ifstream file(path);
      std::filesystem::remove(path);
      return std::string(std::istreambuf_iterator(file), {});
    };
  }
  return [pixels = trial.output(Image(node))] {
    const Raster image = pixels();
    std::string samples;
    for (const Point at : plain::pixels_of(image.size()))
      samples += pixel_at(image.view(), at).key();
    return samples;
  };
}

class Declared : public testing::TestWithParam<const Operation*> {};

TEST_P(Declared, HasACudaKernelOrSaysWhyNot) {
  if (!runtime().info().built_with_cuda) GTEST_SKIP() << "this build has no CUDA";
  EXPECT_THAT(unexplained(*GetParam()), testing::IsEmpty());
}

TEST_P(Declared, GivesTheSameBytesOnTheGpuAsOnTheCpu) {
  if (runtime().info().gpus == 0 || runtime().ranks() > 1)
    GTEST_SKIP() << "needs one rank with a GPU";
  for_each_case(
      12,
      [](Case& trial) {
        const Node result = call_at_random(*GetParam(), trial);
        const auto output = observe(result, trial);
        const Report on_cpu =
            runtime().run(trial.flow, {.tile = trial.tile, .devices = Devices::cpu});
        const std::string expected = output();
        const Report on_gpu = runtime().run(
            trial.flow,
            {.tile = trial.tile, .devices = Devices::gpu, .decomposition = trial.decomposition});
        EXPECT_TRUE(output() == expected) << trial.flow.to_dot();
        trial.flow = {};

        EXPECT_EQ(on_cpu.ranks[0].total().gpu_tasks, 0);
        const detail::NodeData& node = detail::NodeAccess::data(result);
        if (const auto own = on_gpu.operations.find(node.name); own != on_gpu.operations.end()) {
          EXPECT_EQ(own->second.gpu_tasks, node.traits().has_cuda ? own->second.tasks : 0);
        }
      },
      140);
}

TEST_P(Declared, GivesTheSameBytesInTilesAsInOnePiece) {
  if (runtime().info().gpus > 0) GTEST_SKIP() << "cores will do";
  for_each_case(
      runtime().ranks() > 1 ? 3 : 6,
      [](Case& trial) {
        const auto output = observe(call_at_random(*GetParam(), trial), trial);
        runtime().run(trial.flow, {.tile = 4096});
        const std::string expected = output();
        runtime().run(trial.flow, {.tile = trial.tile, .decomposition = trial.decomposition});
        EXPECT_TRUE(output() == expected) << trial.flow.to_dot();
        trial.flow = {};
      },
      100);
}

INSTANTIATE_TEST_SUITE_P(Operations, Declared, testing::ValuesIn(operations()),
                         [](const auto& test) {
                           std::string name = test.param->declaration().name;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

Declaration without_cuda(std::string reason) {
  return {.name = "own",
          .inputs = {{"image"}},
          .build =
              [](const Call& call) {
                return call.emit(Pointwise{call.image().format(), [](const KernelCall& pixels) {
                                             copy_pixels(pixels.inputs[0], pixels.output);
                                           }});
              },
          .cpu_only = std::move(reason)};
}

TEST(CpuOnly, IsFoundOutUnlessItGivesAReason) {
  EXPECT_THAT(unexplained(Operation(without_cuda(""))), testing::Contains("own"));
  EXPECT_THAT(unexplained(Operation(without_cuda("it is a test"))),
              testing::Not(testing::Contains("own")));
}

TEST(CpuOnly, KeepsItsWholeChainOnTheCpu) {
  const Operation own(without_cuda("it is a test"));
  Workflow flow;
  const Raster pixels =
      plain::make({20, 20}, grey_format, [](Point at, int) { return at.x + at.y; });
  const auto result = flow.collect(invert(Image(own({invert(flow.read(memory_source(pixels)))}))));
  EXPECT_EQ(run_workflow(flow, {.tile = 10}).operations.at("invert+own+invert").gpu_tasks, 0);
  EXPECT_TRUE(same_pixels(result.get(), pixels));
}

}  // namespace
}  // namespace tilewave::test
