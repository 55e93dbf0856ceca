#include "tilewave/codelets/functors/vectorised.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/functors/vectorised.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {

/// Better targets have lower numbers.
bool is_wide() { return HWY_TARGET <= HWY_AVX2; }

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(is_wide);

bool has_wide_vectors() { return HWY_DYNAMIC_DISPATCH(is_wide)(); }

}  // namespace tilewave::detail
#endif
