// Declares a stencil operation outside the library. Usage: own_operation IMAGE RESULT.ome.tif

#include <iostream>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

namespace {

void difference_kernel(tw::Index step, const tw::KernelCall& call) {
  tw::for_each_row(call.output, [&](tw::Index y, tw::Index z) {
    const auto* input = call.inputs[0].row<std::uint8_t>(y, z);
    auto* output = call.output.row<std::uint8_t>(y, z);
    for (tw::Index x = 0; x < call.output.width(); ++x) {
      output[x] = std::abs(input[x + step] - input[x - step]);
    }
  });
}

const tw::Operation difference_operation({
    .name = "difference",
    .summary = "Shows vertical edges",
    .inputs = {{.name = "image", .types = {tw::SampleType::uint8}, .channels = 1}},
    .parameters = {{.name = "step",
                    .help = "in pixels",
                    .fallback = 1,
                    .lowest = 1,
                    .highest = 99,
                    .whole = true}},
    .cost = 0.1,
    .build =
        [](const tw::Call& call) {
          const tw::Index step = call.integer("step");
          return call.emit(tw::Stencil{.format = tw::grey_format,
                                       .halo = {step, 0},
                                       .border = {tw::BorderRule::constant, 255},
                                       .cpu = std::bind_front(difference_kernel, step)});
        },
});

tw::Image difference(const tw::Image& image, int step) {
  return tw::Image(difference_operation({image}, {{"step", step}}));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw tw::UsageError("usage: own_operation IMAGE RESULT.ome.tif");
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  flow.write(difference(tw::channel(flow.read(argv[1]), 0), 2), argv[2]);
  runtime.run(flow);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
