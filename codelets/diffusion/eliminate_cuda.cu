#include "tilewave/codelets/diffusion/kernels.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

template <class Byte>
Index stride_along(const BasicView<Byte>& view, Axis axis) {
  if (axis == Axis::x) return view.format.channels;
  return (axis == Axis::y ? view.row_stride : view.plane_stride) / Index{sizeof(float)};
}

/// A thread has one channel of one line. The names are those of `Elimination`.
struct EliminateLine {
  /// So many loads are under way at once, which the chain of divisions would else wait for in turn.
  static constexpr int ahead = 8;

  __device__ void operator()(Point item) const {
    const Index channel = item.x % channels;
    const Index x = item.x / channels;
    const Index line = (item.z * across.height + item.y) * across.width + x;
    const Index lines = across.pixels();
    const Index threads = lines * channels;
    const Index thread = line * channels + channel;
    const float* u = image.row<float>(item.y, item.z) + item.x;
    const float* g = diffusivity.row<float>(item.y, item.z) + x;

    const bool starts = from_before == nullptr;
    double a = starts ? 1 : from_before[Elimination::carried_a * lines + line];
    double last_g = starts ? -g[0] : from_before[Elimination::carried_g * lines + line];
    double d = starts ? 0 : from_before[(Elimination::carried_d + channel) * lines + line];
    for (Index first = 0; first < length; first += ahead) {
      float us[ahead];
      float gs[ahead];
      for (int next = 0; next < ahead; ++next) {
        const Index at = first + next < length ? first + next : first;
        us[next] = u[at * image_stride];
        gs[next] = g[at * diffusivity_stride];
      }
      for (int next = 0; next < ahead; ++next) {
        if (first + next >= length) continue;
        const double w = k * (last_g + gs[next]);
        const double r = 1 / (a + w);
        const double c = w * r;
        if (links != nullptr) links[(first + next) * threads + thread] = {d * r, c};
        a = 1 + c * a;
        d = us[next] + c * d;
        last_g = gs[next];
      }
    }
    if (links == nullptr) {
      carry[(Elimination::carried_d + channel) * lines + line] = d;
      if (channel > 0) return;
      carry[Elimination::carried_a * lines + line] = a;
      carry[Elimination::carried_g * lines + line] = last_g;
      return;
    }
    const double end = from_after != nullptr ? from_after[channel * lines + line] : d / a;
    const double before =
        substitute(links + thread, threads, end, output.row<float>(item.y, item.z) + item.x);
    if (carry != nullptr) carry[channel * lines + line] = before;
  }

  /// The pixel before is e + c x.
  struct alignas(16) Link {
    double e;
    double c;
  };

  __device__ double substitute(const Link* __restrict own, Index stride, double x,
                               float* __restrict result) const {
    for (Index at = length - 1; at >= 0; --at) {
      result[at * output_stride] = static_cast<float>(x);
      x = own[at * stride].e + own[at * stride].c * x;
    }
    return x;
  }

  ConstView image;
  ConstView diffusivity;
  View output;
  Index image_stride;
  Index diffusivity_stride;
  Index output_stride;
  Size across;
  Index length;
  Index channels;
  double k;
  const double* from_before;
  const double* from_after;
  double* carry;
  Link* links;  ///< Null on the way forward.
};

}  // namespace

void eliminate(const Elimination& elimination, const LineCall& call, Gpu& gpu) {
  const ConstView& image = call.inputs[0];
  const Index channels = image.format.channels;
  const Size across = call.across();
  const Index samples = image.box.size().pixels() * channels;
  for_each_item(
      gpu, {across.width * channels, across.height, across.depth},
      EliminateLine{
          image, call.inputs[1], call.output, stride_along(image, call.axis),
          stride_along(call.inputs[1], call.axis), stride_along(call.output, call.axis), across,
          image.box.size().*extent_along(call.axis), channels,
          elimination.k.at(static_cast<int>(call.axis)), call.from_before, call.from_after,
          call.carry,
          call.output.data != nullptr ? gpu.array<EliminateLine::Link>(samples).data() : nullptr});
}

void average(const CudaCall& call) {
  const ConstView a = call.inputs[0];
  const ConstView b = call.inputs[1];
  const ConstView c = call.inputs.back();
  const View mean = call.output;
  const bool is_flat = call.inputs.size() == 2;
  for_each_item(call.gpu, {mean.width() * mean.format.channels, mean.height(), mean.depth()},
                [=] __device__(Point at) {
                  const auto of = [at](const ConstView& view) {
                    return view.row<float>(at.y, at.z)[at.x];
                  };
                  mean.row<float>(at.y, at.z)[at.x] =
                      is_flat ? mean_of(of(a), of(b)) : mean_of(of(a), of(b), of(c));
                });
}

}  // namespace tilewave::detail::cuda
