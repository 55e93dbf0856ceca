#include "tilewave/codelets/filters/gaussian.hpp"

#include "tilewave/codelets/filters/kernels.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

HalfKernel bell(double sigma) {
  const auto radius = static_cast<int>(std::ceil(3 * sigma));
  const auto height = [sigma](int at) {
    return at == 0 ? 1 : std::exp(-0.5 * std::pow(at / sigma, 2));
  };
  double total = 0;
  for (int at = -radius; at <= radius; ++at) total += height(at);
  HalfKernel weights;
  for (int at = 0; at <= radius; ++at) weights.push_back(static_cast<float>(height(at) / total));
  return weights;
}

const Operation gaussian_operation({
    .name = "gaussian",
    .summary = "Blurs with a Gaussian",
    .inputs = {{"image",
                {SampleType::uint8, SampleType::uint16, SampleType::int16, SampleType::float32}}},
    .parameters = {{"sigma", "its standard deviation, in pixels", 1, 0, 100}},
    .cost = 1.5,
    .build = [](const Call& call) -> Node {
      if (call.number("sigma") == 0) return call.image();
      const HalfKernel weights = bell(call.number("sigma"));
      const Index radius = std::ssize(weights) - 1;
      return call.emit(Stencil{.format = call.image().format(),
                               .halo = {radius, radius},
                               .cpu = std::bind_front(cpu::convolve_twice, weights),
                               .cuda = bind_cuda<cuda::convolve_twice>(weights),
                               .repeats_border = true});
    },
});

}  // namespace

Image gaussian(const Image& image, double sigma) {
  return Image(gaussian_operation({image}, {{"sigma", sigma}}));
}

}  // namespace tilewave
