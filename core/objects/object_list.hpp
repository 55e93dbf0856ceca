#pragma once

#include <vector>

#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/pixels/view.hpp"
#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// Orders pixels as a raster scan meets them.
using RasterKey = std::int64_t;
constexpr RasterKey raster_key(Point pixel) { return pixel.y << 32 | pixel.x; }
constexpr Point pixel_of(RasterKey key) { return {key & 0xffffffff, key >> 32}; }

struct ObjectEntry {
  /// The first pixel of the whole object, of which this may be a piece, as it was found.
  RasterKey key;
  Index runs_end;
  Index label = 0;
};

/// Reads objects, or pieces of objects, that lie in someone else's memory.
class ObjectsView {
 public:
  ObjectsView(std::span<const ObjectEntry> entries, std::span<const Run> runs)
      : entries_(entries), runs_(runs) {}
  explicit ObjectsView(ConstBytes stored);

  Index size() const { return std::ssize(entries_); }
  RasterKey key(Index index) const { return entries_[index].key; }
  Index label(Index index) const { return entries_[index].label; }
  Object operator[](Index index) const {
    const Index begin = index == 0 ? 0 : entries_[index - 1].runs_end;
    return runs_.subspan(begin, entries_[index].runs_end - begin);
  }

  std::vector<Object> all() const;
  std::vector<RasterKey> keys() const;

 private:
  std::span<const ObjectEntry> entries_;
  std::span<const Run> runs_;
};

struct ObjectList {
  std::vector<ObjectEntry> entries;
  std::vector<Run> runs;

  void add(Object piece, RasterKey key, Index label = 0) {
    runs.insert(runs.end(), piece.begin(), piece.end());
    entries.push_back({key, std::ssize(runs), label});
  }
};

struct ObjectPiece {
  RasterKey key;
  Object runs;
  Index label = 0;
};

/// What the view holds of each label but 0, keyed by its own first pixel.
ObjectList objects_in_labels(const ConstView& labels, Size image);

/// Makes one object of the pieces that share a key. The result is in raster order.
ObjectList join_pieces(std::vector<ObjectPiece> pieces);

}  // namespace tilewave::detail
