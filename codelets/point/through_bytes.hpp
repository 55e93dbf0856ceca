#pragma once

#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/graph/operation.hpp"

namespace tilewave::detail {

/// For an operation without a kernel for masks: the same call with bytes in their place.
inline Node through_bytes(const Call& call, int masks = 1) {
  std::vector<Node> bytes;
  bytes.reserve(masks);
  for (int index = 0; index < masks; ++index)
    bytes.push_back(cast(call.image(index), SampleType::uint8));
  return Image(call.again(bytes)) != 0;
}

}  // namespace tilewave::detail
