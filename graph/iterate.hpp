#pragma once

#include <functional>

#include "tilewave/graph/node.hpp"

namespace tilewave {

constexpr Index most_rounds = 1000;

/// Applies `round` to its own result, from 0 to `most_rounds` times. It must keep the size and the
/// format. Unlike in a plain loop, each round is a pass of its own, so halos do not add up, and a
/// round's tiles are freed during the next.
Image iterate(const Image& start, Index times, const std::function<Image(const Image&)>& round);

}  // namespace tilewave
