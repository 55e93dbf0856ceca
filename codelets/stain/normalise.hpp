#pragma once

#include <optional>

#include "tilewave/graph/node.hpp"

/// Both take and give 8-bit RGB, and change all pixels by one rule. It comes from the tissue among
/// at most 2^18 evenly spread pixels. If the image or the target shows none, nothing changes.
namespace tilewave {

struct NormaliseOptions {
  /// The look to match, in place of a typical H&E.
  std::optional<Image> target;
  /// Stands for the image in the statistics, which saves a pass over it.
  std::optional<Image> sample;
};

/// Matches the mean and deviation of l, alpha and beta. One that does not vary is only shifted.
Image normalise_reinhard(const Image& rgb, const NormaliseOptions& options = {});

/// Unmixes the stains that `estimate_stains` finds, matches their 99th percentiles, and mixes them
/// in the target's colours. A stain that cannot be made out keeps its density.
Image normalise_macenko(const Image& rgb, const NormaliseOptions& options = {});

}  // namespace tilewave
