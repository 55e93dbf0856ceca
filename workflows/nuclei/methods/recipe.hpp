#pragma once

#include <optional>

#include "tilewave/graph/fields.hpp"
#include "tilewave/graph/node.hpp"

/// What the methods of segmentation have in common.
namespace tilewave {

struct Segmentation {
  Image mask;  ///< Before touching nuclei are split.
  Objects nuclei;
  std::optional<Image> maps;  ///< Of the learned method, for `with_confidence`.
};

}  // namespace tilewave
