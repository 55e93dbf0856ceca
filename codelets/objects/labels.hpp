#pragma once

#include "tilewave/graph/tables.hpp"

/// Between label images and objects, in flat images and in volumes.
namespace tilewave {

/// An object for each value but 0, whether or not its pixels touch each other or another's. Floats
/// must be whole numbers. Filters and `expand` keep the values, and `measure` lists them.
Objects objects_from_labels(const Image& labels);

/// The column `label`, of objects that come from a label image.
Column labels_of(const Objects& objects);

/// Each object's pixels get its value, and all others 0: as `float32`, or as `int32` for a column
/// of integers or booleans.
Image paint(const Column& column);

}  // namespace tilewave
