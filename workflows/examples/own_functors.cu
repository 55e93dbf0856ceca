// A point, a stencil and a wavefront operation from functors. Any C++ compiler builds them for the
// CPU, and nvcc for GPUs too.

#include <iostream>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

namespace {

using Rgb = std::array<std::uint8_t, 3>;

struct Blueness {
  TILEWAVE_HOST_DEVICE float operator()(Rgb pixel) const {
    return static_cast<float>(pixel[2] - pixel[0]);
  }
};

struct Steepness {
  TILEWAVE_HOST_DEVICE float operator()(tw::Neighbourhood<float> at) const {
    return 1 + std::abs(at(1, 0) - at(-1, 0)) + std::abs(at(0, 1) - at(0, -1));
  }
};

/// The least sum of the guide along any way from a pixel that starts at 0.
struct Travel {
  static bool goes_first(float a, float b) { return a < b; }
  TILEWAVE_HOST_DEVICE float operator()(float own, float neighbour, float toll) const {
    return neighbour + toll < own ? neighbour + toll : own;
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw tw::UsageError("usage: own_functors RGB RESULT.ome.tif");
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  const tw::Operation blueness = tw::point_operation<float, Rgb>("blueness", Blueness());
  const tw::Operation steepness =
      tw::stencil_operation<float, float>("steepness", {1, 1}, Steepness());
  const tw::Operation travel =
      tw::wavefront_operation<float, float>("travel", tw::Connectivity::four, Travel());

  const tw::Image blue = blueness(flow.read(argv[1]));
  const tw::Image start =
      tw::replace_nan(tw::cast(blue <= 60, tw::SampleType::float32) * INFINITY, 0);
  flow.write(travel(start, steepness(blue)), argv[2]);
  runtime.run(flow);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
