#pragma once

#include "tilewave/core/runtime/engine.hpp"

namespace tilewave::detail {

/// See `Runtime::share_out`.
std::vector<std::string> share_out(Engine& engine, const std::vector<double>& speeds,
                                   const std::vector<double>& costs, int at_once,
                                   const std::function<std::string(Index)>& job);

}  // namespace tilewave::detail
