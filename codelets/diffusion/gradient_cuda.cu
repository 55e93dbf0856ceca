#include "tilewave/codelets/diffusion/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

/// Samples with their strides, in which x counts samples, not pixels.
template <class T>
struct Field {
  __device__ T* at(Point place) const { return corner + place.x + place.y * row + place.z * slice; }

  T* corner;
  Index row;
  Index slice;
};

/// Fills `margin` around `size`, which are in samples.
template <class T>
Field<const double> blur(const Field<const T>& from, Index stride,
                         const std::vector<double>& half_bell, Size size, Point margin, Gpu& gpu) {
  const Size whole = Box::of(size).grown(margin).size();
  double* first = gpu.array<double>(whole.pixels()).data();
  const Field<double> to{first, whole.width, whole.width * whole.height};
  const double* weights = gpu.upload<double>(half_bell).data();
  const Index count = std::ssize(half_bell);
  for_each_item(gpu, whole, [=] __device__(Point place) {
    const T* centre = from.at(place - margin);
    double sum = *centre * weights[0];
    for (Index away = 1; away < count; ++away) {
      sum += (static_cast<double>(centre[-away * stride]) +
              static_cast<double>(centre[away * stride])) *
             weights[away];
    }
    *to.at(place) = sum;
  });
  return {first + margin.x + margin.y * to.row + margin.z * to.slice, to.row, to.slice};
}

template <Response::Kind Kind>
void respond(const Gradient& gradient, Response response, Field<const double> blurred,
             const CudaCall& call) {
  const View output = call.output;
  const Index channels = call.inputs[0].format.channels;
  const double slope_x = gradient.slopes[0];
  const double slope_y = gradient.slopes[1];
  const double slope_z = gradient.slopes[2];
  const Index deep = gradient.step().z * blurred.slice;
  for_each_item(call.gpu, output.box.size(), [=] __device__(Point pixel) {
    double square = 0;
    for (Index channel = 0; channel < channels; ++channel) {
      const double* centre = blurred.at({pixel.x * channels + channel, pixel.y, pixel.z});
      const double dx = (centre[channels] - centre[-channels]) * slope_x;
      const double dy = (centre[blurred.row] - centre[-blurred.row]) * slope_y;
      const double dz = (centre[deep] - centre[-deep]) * slope_z;
      square += dx * dx + dy * dy + dz * dz;
    }
    output.row<float>(pixel.y, pixel.z)[pixel.x] = response.of<Kind>(square);
  });
}

}  // namespace

void respond_to_gradient(const Gradient& gradient, Response response, const CudaCall& call) {
  const ConstView& input = call.inputs[0];
  const Index channels = input.format.channels;
  const Size size{input.width() * channels, input.height(), input.depth()};
  const Point last{channels, 1, gradient.step().z};
  const Point before_x = last + Point{gradient.radius().x * channels};
  const Point before_y = before_x + Point{0, gradient.radius().y};
  const Field<const float> image{input.row<float>(0), input.row_stride / Index{sizeof(float)},
                                 input.plane_stride / Index{sizeof(float)}};
  const auto deep = blur(image, image.slice, gradient.half_bells[2], size, before_y, call.gpu);
  const auto down = blur(deep, deep.row, gradient.half_bells[1], size, before_x, call.gpu);
  const auto blurred = blur(down, channels, gradient.half_bells[0], size, last, call.gpu);
  response.visit(
      [&](auto kind) { respond<decltype(kind)::value>(gradient, response, blurred, call); });
}

}  // namespace tilewave::detail::cuda
