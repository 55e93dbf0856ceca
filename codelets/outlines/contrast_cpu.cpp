#include "tilewave/codelets/outlines/contrast.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/outlines/contrast_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {

HWY_FLATTEN void contrast_of_row(ContrastCurve curve, const std::uint8_t* stain,
                                 const std::uint8_t* background, Index width,
                                 std::uint8_t* HWY_RESTRICT contrast) {
  for (Index x = 0; x < width; ++x) contrast[x] = curve(stain[x], background[x]);
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(contrast_of_row);

void cpu::apply_contrast(const ContrastCurve& curve, const KernelCall& call) {
  for_each_row(call.output, [&](Index y, Index z) {
    HWY_DYNAMIC_DISPATCH(contrast_of_row)
    (curve, call.inputs[0].row<std::uint8_t>(y, z), call.inputs[1].row<std::uint8_t>(y, z),
     call.output.width(), call.output.row<std::uint8_t>(y, z));
  });
}

}  // namespace tilewave::detail
#endif
