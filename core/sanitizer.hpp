#pragma once

namespace tilewave::detail {

/// AddressSanitizer sees the edges only of what comes straight from `malloc`.
#ifdef TILEWAVE_SANITIZED
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

}  // namespace tilewave::detail
