#pragma once

#include <functional>

namespace tilewave::detail {

/// If not, the functions in `.cu` files do not exist: call them only under `if constexpr`.
constexpr bool built_with_cuda = TILEWAVE_HAS_CUDA;

/// Like `std::bind_front`, for a function of a `.cu` file. Null in a build without CUDA.
template <auto Launcher, class... Bound>
auto bind_cuda([[maybe_unused]] const Bound&... bound) {
  if constexpr (built_with_cuda) {
    return std::bind_front(Launcher, bound...);
  } else {
    return nullptr;
  }
}

}  // namespace tilewave::detail
