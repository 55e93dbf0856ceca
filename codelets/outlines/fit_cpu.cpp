#include <memory>

#include "tilewave/codelets/outlines/fit.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/outlines/fit_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {

/// Inlining the shared code is what compiles it for this target.
HWY_FLATTEN void fit_in_batches(const ConstView& contrast, const Rays& rays,
                                std::span<const Point> centres, std::span<Outline> outlines) {
  constexpr std::size_t lanes = 32;
  const auto fitter = std::make_unique_for_overwrite<OutlineFitter<lanes>>();
  for (std::size_t first = 0; first < centres.size(); first += lanes) {
    fitter->fit(contrast, rays, centres.subspan(first, std::min(lanes, centres.size() - first)),
                &outlines[first]);
  }
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(fit_in_batches);

void cpu::fit_outlines(const ConstView& contrast, const Rays& rays, std::span<const Point> centres,
                       std::span<Outline> outlines) {
  HWY_DYNAMIC_DISPATCH(fit_in_batches)(contrast, rays, centres, outlines);
}

}  // namespace tilewave::detail
#endif
