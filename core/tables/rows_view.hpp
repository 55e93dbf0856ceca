#pragma once

#include "tilewave/core/objects/object_list.hpp"

namespace tilewave::detail {

/// The rows of one tile, stored as their values and then their keys. A row has the key of its
/// object or region, and they are in the order of those.
class RowsView {
 public:
  explicit RowsView(ConstBytes stored) {
    SectionReader reader(stored);
    values = reader.next<double>();
    keys = reader.next<RasterKey>();
    width = keys.empty() ? 0 : values.size() / keys.size();
  }

  Index size() const { return std::ssize(keys); }
  std::span<const double> operator[](Index index) const {
    return values.subspan(index * width, width);
  }
  /// Moves `place` on to the row of that key, and returns whether there is one.
  bool seek(RasterKey key, Index& place) const {
    while (place < size() && keys[place] < key) ++place;
    return place < size() && keys[place] == key;
  }

  std::span<const double> values;
  std::span<const RasterKey> keys;
  std::size_t width = 0;
};

}  // namespace tilewave::detail
