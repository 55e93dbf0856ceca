#include "tilewave/codelets/point/arithmetic.hpp"

#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

Node emit(const Call& call, const Calculation& calculation) {
  call.require_same_format();
  return call.emit(Pointwise{call.image().format(), std::bind_front(cpu::calculate, calculation),
                             bind_cuda<cuda::calculate>(calculation)});
}

/// Integers are multiplied and divided as doubles, to round exactly.
Cost cost_of(Operator kind, double inputs) {
  const bool divides = kind == Operator::divide || kind == Operator::divide_into;
  return [=](const Call& call) {
    const PixelFormat format = call.image().format();
    const double moving = 0.05 * (1 + inputs) * static_cast<double>(format.pixel_bytes());
    if (format.type == SampleType::float32 || (!divides && kind != Operator::multiply))
      return moving;
    return moving + format.channels * (divides ? 1.5 : 1);
  };
}

Node emit_with_statistic(const Call& call, Operator kind) {
  Pointwise pattern{call.image().format(), [kind](const KernelCall& pixels) {
                      cpu::calculate({kind, first_number(pixels.statistics)}, pixels);
                    }};
  if (const std::function<void(Calculation, const CudaCall&)> launch =
          bind_cuda<cuda::calculate>()) {
    pattern.cuda = [=](const CudaCall& pixels) {
      launch({kind, first_number(pixels.statistics)}, pixels);
    };
  }
  return call.emit(pattern);
}

/// An operator between an image and a number, which may come from a statistic.
class WithOperand {
 public:
  WithOperand(Operator kind, const std::string& name, const std::string& summary)
      : with_number_({.name = name + "-number",
                      .summary = summary,
                      .inputs = {{"image", numeric_types()}},
                      .parameters = {{"value", "the number"}},
                      .cost = cost_of(kind, 1),
                      .build =
                          [kind](const Call& call) {
                            return emit(call, {kind, call.number("value")});
                          }}),
        with_statistic_(
            {.name = name + "-statistic",
             .summary = summary + "; a statistic gives the number",
             .inputs = {{"image", numeric_types()}, statistic_input("number")},
             .cost = cost_of(kind, 1),
             .build = [kind](const Call& call) { return emit_with_statistic(call, kind); }}) {}

  Image operator()(const Image& image, const Operand& operand) const {
    return Image(operand.statistic() ? with_statistic_({image, *operand.statistic()})
                                     : with_number_({image}, {{"value", operand.number()}}));
  }

 private:
  Operation with_number_;
  Operation with_statistic_;
};

Declaration of_two(Operator kind, std::string name, std::string summary) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {{"first", numeric_types()}, {"second", numeric_types()}},
          .cost = cost_of(kind, 2),
          .build = [kind](const Call& call) { return emit(call, {kind}); }};
}

const Operation add(of_two(Operator::add, "add", "Adds two images; integers saturate"));
const Operation subtract(of_two(Operator::subtract, "subtract",
                                "Subtracts the second image from the first; integers saturate"));
const Operation multiply(of_two(Operator::multiply, "multiply",
                                "Multiplies two images; integers saturate"));
const Operation divide(
    of_two(Operator::divide, "divide",
           "Divides the first image by the second; integers round and saturate"));
const Operation lower(of_two(Operator::minimum, "minimum",
                             "Takes the lower of two images at every sample"));
const Operation higher(of_two(Operator::maximum, "maximum",
                              "Takes the higher of two images at every sample"));

const WithOperand plus(Operator::add, "add", "Adds a number to every sample");
const WithOperand minus(Operator::subtract, "subtract", "Subtracts a number from every sample");
const WithOperand taken_from(Operator::subtract_from, "subtract-from",
                             "Subtracts every sample from a number");
const WithOperand times(Operator::multiply, "multiply", "Multiplies every sample by a number");
const WithOperand over(Operator::divide, "divide", "Divides every sample by a number");
const WithOperand under(Operator::divide_into, "divide-into", "Divides a number by every sample");
const WithOperand at_most(Operator::minimum, "minimum", "Lowers every sample to at most a number");
const WithOperand at_least(Operator::maximum, "maximum",
                           "Raises every sample to at least a number");

const Operation clamp_operation({
    .name = "clamp",
    .summary = "Brings every sample into a range",
    .inputs = {{"image", numeric_types()}},
    .parameters = {{"lowest", "value that is left"}, {"highest", "value that is left"}},
    .build = [](const Call& call) -> Node {
      if (call.number("highest") < call.number("lowest")) call.refuse("highest is below lowest");
      return at_most(at_least(call.image(), call.number("lowest")), call.number("highest"));
    },
});

const Operation replace_nan_operation({
    .name = "replace-nan",
    .summary = "Puts a number in place of NaN",
    .inputs = {{"image"}},
    .parameters = {{"value", "the number", 0}},
    .cost = per_byte(0.2),
    .build =
        [](const Call& call) {
          if (call.image().format().type != SampleType::float32) return call.input(0);
          return emit(call, {Operator::replace_nan, call.number("value")});
        },
});

const Operation invert_operation({
    .name = "invert",
    .summary = "Turns dark into bright",
    .inputs = {{"image"}},
    .cost = per_byte(0.1),
    .build = [](const Call& call) -> Node {
      if (call.image().format().is_binary()) return ~call.image();
      return emit(call, {Operator::invert});
    },
});

const Operation abs_operation({
    .name = "abs",
    .summary = "Drops the sign; integers saturate",
    .inputs = {{"image", numeric_types()}},
    .cost = per_byte(0.1),
    .build = [](const Call& call) { return emit(call, {Operator::absolute}); },
});

Declaration on_floats(Operator kind, std::string name, const std::string& summary,
                      std::vector<Parameter> parameters = {}) {
  return {.name = std::move(name),
          .summary = summary + ", as float32",
          .inputs = {{"image", numeric_types()}},
          .parameters = std::move(parameters),
          .cost = per_byte(kind == Operator::root ? 0.15 : 1.2),
          .build = [kind](const Call& call) {
            if (call.image().format().type != SampleType::float32) {
              return call.again({cast(call.image(), SampleType::float32)});
            }
            if (kind != Operator::power) return emit(call, {kind});
            return emit(call, {kind, call.number("exponent")});
          }};
}

const Operation sqrt_operation(on_floats(Operator::root, "sqrt", "Takes the square root"));
const Operation log_operation(on_floats(Operator::logarithm, "log", "Takes the natural logarithm"));
const Operation exp_operation(on_floats(Operator::exponential, "exp", "Raises e to every sample"));
const Operation pow_operation(on_floats(Operator::power, "pow", "Raises every sample to a power",
                                        {{"exponent", "the power", std::nullopt, -1e6, 1e6}}));

}  // namespace

Image operator+(const Image& a, const Image& b) { return add(a, b); }
Image operator-(const Image& a, const Image& b) { return subtract(a, b); }
Image operator*(const Image& a, const Image& b) { return multiply(a, b); }
Image operator/(const Image& a, const Image& b) { return divide(a, b); }
Image operator+(const Image& a, const Operand& b) { return plus(a, b); }
Image operator-(const Image& a, const Operand& b) { return minus(a, b); }
Image operator*(const Image& a, const Operand& b) { return times(a, b); }
Image operator/(const Image& a, const Operand& b) { return over(a, b); }
Image operator+(const Operand& a, const Image& b) { return plus(b, a); }
Image operator-(const Operand& a, const Image& b) { return taken_from(b, a); }
Image operator*(const Operand& a, const Image& b) { return times(b, a); }
Image operator/(const Operand& a, const Image& b) { return under(b, a); }

Image minimum(const Image& a, const Image& b) { return lower(a, b); }
Image maximum(const Image& a, const Image& b) { return higher(a, b); }
Image minimum(const Image& a, const Operand& b) { return at_most(a, b); }
Image maximum(const Image& a, const Operand& b) { return at_least(a, b); }

Image clamp(const Image& image, const Operand& lowest, const Operand& highest) {
  if (lowest.statistic() || highest.statistic()) return at_most(at_least(image, lowest), highest);
  return Image(
      clamp_operation({image}, {{"lowest", lowest.number()}, {"highest", highest.number()}}));
}

Image replace_nan(const Image& image, double value) {
  return Image(replace_nan_operation({image}, {{"value", value}}));
}

Image abs(const Image& image) { return abs_operation(image); }
Image invert(const Image& image) { return invert_operation(image); }
Image sqrt(const Image& image) { return sqrt_operation(image); }
Image log(const Image& image) { return log_operation(image); }
Image exp(const Image& image) { return exp_operation(image); }

Image pow(const Image& image, double exponent) {
  return Image(pow_operation({image}, {{"exponent", exponent}}));
}

}  // namespace tilewave
