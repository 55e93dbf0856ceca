#include "tilewave/codelets/filters/gaussian.hpp"

#include "tilewave/codelets/filters/bell.hpp"
#include "tilewave/codelets/filters/convolve.hpp"
#include "tilewave/codelets/filters/kernels.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

Parameter sigma_parameter() {
  return lengths_parameter("sigma", "its standard deviation, in pixels", 100);
}

Lengths sigma_of(const Call& call) {
  Lengths sigma = lengths_of(call, "sigma");
  if (call.image().size().depth == 1) sigma.z = 0;
  return sigma;
}

const Operation gaussian_operation({
    .name = "gaussian",
    .summary = "Blurs with a Gaussian",
    .inputs = {{"image", numeric_types()}},
    .parameters = with_border({sigma_parameter()}),
    .cost = [](const Call& call) { return channels_of(call) * (0.5 + 0.5 * sigma_of(call).x); },
    .build = [](const Call& call) -> Node {
      const auto [x, y, z] = sigma_of(call);
      if (x + y + z == 0) return call.image();
      const PixelFormat format = call.image().format();
      const auto weights = [](double sigma) { return bell(sigma, std::ceil(3 * sigma)); };
      if (x != y || z != 0 || format.type == SampleType::int32) {
        Border border = border_of(call);
        border.value = visit_sample_type(
            format.type, [&]<class T>(T) -> double { return saturate<T>(border.value); });
        return cast(convolve_separable(call.image(), weights(x), weights(y), weights(z), border),
                    format.type);
      }
      const std::vector<double> exact = half_bell(x);
      const HalfKernel half(exact.begin(), exact.end());
      const Index radius = std::ssize(half) - 1;
      return call.emit(Stencil{format,
                               {radius, radius},
                               border_of(call),
                               std::bind_front(cpu::convolve_twice, half),
                               bind_cuda<cuda::convolve_twice>(half)});
    },
});

Parameter order_parameter(const std::string& axis) {
  return {"order-" + axis, "of the derivative along " + axis, 0, 0, 4, true};
}

const Operation derivative_operation({
    .name = "gaussian-derivative",
    .summary = "Takes a derivative of the blurred image, as float32",
    .inputs = {{"image", numeric_types()}},
    .parameters = with_border({sigma_parameter(), order_parameter("x"), order_parameter("y"),
                               order_parameter("z")}),
    .build = [](const Call& call) -> Node {
      const auto weights = [&call](double sigma, const std::string& axis) {
        const Index order = call.integer("order-" + axis);
        const double radius = std::round(4 * sigma);
        if (order > 0 && radius == 0) {
          call.refuse("a derivative along " + axis +
                      " needs that axis, and a sigma of at least 0.125");
        }
        return bell(sigma, radius, order);
      };
      const auto [x, y, z] = sigma_of(call);
      return convolve_separable(call.image(), weights(x, "x"), weights(y, "y"), weights(z, "z"),
                                border_of(call));
    },
});

}  // namespace

Image gaussian(const Image& image, const Lengths& sigma, const Border& border) {
  return Image(gaussian_operation({image}, with_border(border, {{"sigma", argument_of(sigma)}})));
}

Image gaussian_derivative(const Image& image, const Lengths& sigma, Point order,
                          const Border& border) {
  return Image(derivative_operation({image}, with_border(border, {{"sigma", argument_of(sigma)},
                                                                  {"order-x", order.x},
                                                                  {"order-y", order.y},
                                                                  {"order-z", order.z}})));
}

}  // namespace tilewave
