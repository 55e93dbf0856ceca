#include "tilewave/codelets/point/arithmetic.hpp"

#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

Node same_format(const Call& call, PixelKernel cpu, CudaKernel cuda) {
  call.require_same_format();
  return call.emit(Pointwise{call.image().format(), std::move(cpu), std::move(cuda)});
}

const Operation copy_operation({
    .name = "copy",
    .summary = "Changes nothing, and so converts between file formats",
    .inputs = {{"image"}},
    .build = [](const Call& call) { return call.input(0); },
});

const Operation invert_operation({
    .name = "invert",
    .summary = "Turns dark into bright",
    .inputs = {{"image"}},
    .cost = 0.05,
    .build =
        [](const Call& call) {
          return call.image().format().is_binary()
                     ? same_format(call, cpu::negate, bind_cuda<cuda::negate>())
                     : same_format(call, cpu::invert, bind_cuda<cuda::invert>());
        },
});

const Operation add_operation({
    .name = "add",
    .summary = "Adds a number to every sample, saturating",
    .inputs = {{"image", numeric_types()}},
    .parameters = {{"value", "what to add; it may be negative"}},
    .cost = 0.05,
    .build =
        [](const Call& call) {
          const double value = call.number("value");
          return same_format(call, std::bind_front(cpu::add, value), bind_cuda<cuda::add>(value));
        },
});

const Operation subtract_operation({
    .name = "subtract",
    .summary = "Subtracts the second image from the first, saturating",
    .inputs = {{"first", numeric_types()}, {"second", numeric_types()}},
    .cost = 0.05,
    .build =
        [](const Call& call) {
          return same_format(call, cpu::subtract, bind_cuda<cuda::subtract>());
        },
});

const Operation minimum_operation({
    .name = "minimum",
    .summary = "Takes the lower of two images at every sample",
    .inputs = {{"first", numeric_types()}, {"second", numeric_types()}},
    .cost = 0.05,
    .build =
        [](const Call& call) {
          return same_format(call, cpu::minimum, bind_cuda<cuda::minimum>());
        },
});

}  // namespace

Image invert(const Image& image) { return Image(invert_operation({image})); }

Image operator+(const Image& image, double value) {
  return Image(add_operation({image}, {{"value", value}}));
}

Image operator-(const Image& image, double value) { return image + -value; }
Image operator-(const Image& a, const Image& b) { return Image(subtract_operation({a, b})); }
Image minimum(const Image& a, const Image& b) { return Image(minimum_operation({a, b})); }

}  // namespace tilewave
