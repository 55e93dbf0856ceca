#pragma once

#include <map>
#include <string>
#include <vector>

#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// Its bytes are little-endian, in row-major order, and not aligned.
struct Tensor {
  std::string type;  ///< As the file spells it: "I8", "F32" and so on.
  std::vector<Index> shape;
  ConstBytes bytes;
};

/// The contents of a .safetensors file, whose bytes must outlive them.
struct Safetensors {
  /// Throws an `Error` that gives the cause, but not the file's name.
  explicit Safetensors(ConstBytes file);

  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;
};

}  // namespace tilewave::detail
