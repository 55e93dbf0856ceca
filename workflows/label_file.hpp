#pragma once

#include "tilewave/graph/runtime.hpp"

/// Objects from a file that may hold a mask or labels.
namespace tilewave {

enum class ObjectsAs {
  automatic,
  mask,     ///< The 8-connected parts of what is not 0.
  labels,   ///< The values of the first channel.
  colours,  ///< Those of 8-bit RGB, as the labels 0xRRGGBB.
};

/// Reads the whole image. One value besides 0 is a mask, and several are labels. Throws an `Error`
/// for a mask with soft edges, which is neither. `asked` may settle it as a mask or as labels.
ObjectsAs inspect_objects(Runtime& runtime, const SourcePtr& source,
                          ObjectsAs asked = ObjectsAs::automatic, RunOptions options = {});

/// The image is to be read with `OpenOptions::stored_values`.
Objects objects_in(const Image& image, ObjectsAs kind);

Image where_not_zero(const Image& image);

}  // namespace tilewave
