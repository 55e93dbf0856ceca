#include "tilewave/codelets/point/masks.hpp"

#include "tilewave/codelets/point/kernels.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

ValueRange range_for(const std::string& relation, double value) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr ValueRange nothing{1, 0};
  if (relation == "gt") {
    return value < infinity ? ValueRange{std::nextafter(value, infinity), infinity} : nothing;
  }
  if (relation == "lt") {
    return value > -infinity ? ValueRange{-infinity, std::nextafter(value, -infinity)} : nothing;
  }
  if (relation == "ge") return {value, infinity};
  if (relation == "le") return {-infinity, value};
  return {value, value, relation == "ne"};
}

template <class Pixels, auto InRange>
void at_level(const std::string& relation, const Pixels& pixels) {
  // An unoptimised build keeps this function even where `bind_cuda` drops it.
  if constexpr (detail::built_with_cuda || std::is_same_v<Pixels, KernelCall>) {
    InRange(range_for(relation, first_number(pixels.statistics)), pixels);
  }
}

Parameter relation_parameter() {
  return {.name = "relation",
          .help = "how a pixel must compare: greater, less, equal or not",
          .fallback = "gt",
          .choices = {"gt", "ge", "lt", "le", "eq", "ne"}};
}

const Operation threshold_operation({
    .name = "threshold",
    .summary = "Sets the pixels that are above a value, or otherwise related to it",
    .inputs = {grey_input()},
    .parameters = {{"value", "what to compare with"}, relation_parameter()},
    .cost = per_byte(0.05),
    .build =
        [](const Call& call) {
          const ValueRange range = range_for(call.text("relation"), call.number("value"));
          return call.emit(Pointwise{binary_format, std::bind_front(cpu::in_range, range),
                                     bind_cuda<cuda::in_range>(range)});
        },
});

const Operation threshold_at_operation({
    .name = "threshold-at",
    .summary = "Like threshold, with the value taken from a statistic",
    .inputs = {grey_input(), {.name = "level", .kind = NodeKind::statistic}},
    .parameters = {relation_parameter()},
    .cost = per_byte(0.05),
    .build =
        [](const Call& call) {
          const std::string relation = call.text("relation");
          return call.emit(Pointwise{binary_format,
                                     std::bind_front(at_level<KernelCall, cpu::in_range>, relation),
                                     bind_cuda<at_level<CudaCall, cuda::in_range>>(relation)});
        },
});

const Operation exceeds_operation({
    .name = "exceeds",
    .summary = "Sets the pixels where the first image is above a multiple of the second",
    .inputs = {grey_input("first"), grey_input("second")},
    .parameters = {{"factor", "for the second image", 1, 1, 255, true}},
    .cost = per_byte(0.15),
    .build =
        [](const Call& call) {
          call.require_same_format();
          const auto factor = static_cast<int>(call.integer("factor"));
          return call.emit(Pointwise{binary_format, std::bind_front(cpu::exceeds, factor),
                                     bind_cuda<cuda::exceeds>(factor)});
        },
});

const Operation compare_operation({
    .name = "compare",
    .summary =
        "Sets the pixels where the first image is above the second, or otherwise related to it",
    .inputs = {grey_input("first"), grey_input("second")},
    .parameters = {relation_parameter()},
    .cost = per_byte(0.15),
    .build = [](const Call& call) -> Node {
      call.require_same_format();
      const std::string relation = call.text("relation");
      if (relation == "lt") return call.image(1) > call.image(0);
      if (relation == "le") return call.image(1) >= call.image(0);
      const Comparison comparison{
          .above = relation[0] == 'g', .equal = relation != "gt", .negated = relation == "ne"};
      return call.emit(Pointwise{binary_format, std::bind_front(cpu::compare, comparison),
                                 bind_cuda<cuda::compare>(comparison)});
    },
});

Declaration logic(std::string name, std::string summary, std::vector<InputRule> masks,
                  const PixelKernel& cpu, const CudaKernel& cuda) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = std::move(masks),
          .cost = 0.01,
          .build = [cpu, cuda](const Call& call) {
            return call.emit(Pointwise{binary_format, cpu, cuda});
          }};
}

const Operation and_operation(logic("and", "Sets the pixels that are set in both masks",
                                    {mask_input("first"), mask_input("second")}, cpu::both,
                                    bind_cuda<cuda::both>()));
const Operation or_operation(logic("or", "Sets the pixels that are set in either mask",
                                   {mask_input("first"), mask_input("second")}, cpu::either,
                                   bind_cuda<cuda::either>()));
const Operation xor_operation(logic("xor", "Sets the pixels that are set in just one mask",
                                    {mask_input("first"), mask_input("second")}, cpu::just_one,
                                    bind_cuda<cuda::just_one>()));
const Operation not_operation(logic("not", "Sets the pixels that are not set", {mask_input()},
                                    cpu::negate, bind_cuda<cuda::negate>()));

Image compare(const Image& image, const char* relation, const Operand& level) {
  if (level.statistic()) {
    return Image(threshold_at_operation({image, *level.statistic()}, {{"relation", relation}}));
  }
  return Image(threshold_operation({image}, {{"value", level.number()}, {"relation", relation}}));
}

Image compare(const Image& a, const char* relation, const Image& b) {
  return Image(compare_operation({a, b}, {{"relation", relation}}));
}

}  // namespace

Image operator>(const Image& a, const Operand& b) { return compare(a, "gt", b); }
Image operator>=(const Image& a, const Operand& b) { return compare(a, "ge", b); }
Image operator<(const Image& a, const Operand& b) { return compare(a, "lt", b); }
Image operator<=(const Image& a, const Operand& b) { return compare(a, "le", b); }
Image operator==(const Image& a, const Operand& b) { return compare(a, "eq", b); }
Image operator!=(const Image& a, const Operand& b) { return compare(a, "ne", b); }
Image operator>(const Image& a, const Image& b) { return compare(a, "gt", b); }
Image operator>=(const Image& a, const Image& b) { return compare(a, "ge", b); }
Image operator<(const Image& a, const Image& b) { return compare(a, "lt", b); }
Image operator<=(const Image& a, const Image& b) { return compare(a, "le", b); }
Image operator==(const Image& a, const Image& b) { return compare(a, "eq", b); }
Image operator!=(const Image& a, const Image& b) { return compare(a, "ne", b); }

Image exceeds(const Image& a, const Image& b, int factor) {
  return Image(exceeds_operation({a, b}, {{"factor", factor}}));
}

Image operator^(const Image& a, const Image& b) { return xor_operation(a, b); }
Image operator&(const Image& a, const Image& b) { return Image(and_operation({a, b})); }
Image operator|(const Image& a, const Image& b) { return Image(or_operation({a, b})); }
Image operator~(const Image& mask) { return Image(not_operation({mask})); }

}  // namespace tilewave
