#include "tilewave/core/objects/object_list.hpp"

namespace tilewave::detail {
namespace {

/// Sorts the runs from `first` on, and makes one of those that overlap, or that a tile's edge had
/// cut.
void mend_runs(std::vector<Run>& runs, Index first) {
  std::sort(runs.begin() + first, runs.end());
  Index last = first;
  for (Index next = first + 1; next < std::ssize(runs); ++next) {
    if (runs[next].y == runs[last].y && runs[next].begin <= runs[last].end) {
      runs[last].end = std::max(runs[last].end, runs[next].end);
    } else {
      runs[++last] = runs[next];
    }
  }
  runs.resize(last + 1);
}

}  // namespace

ObjectsView::ObjectsView(ConstBytes stored) {
  SectionReader reader(stored);
  entries_ = reader.next<ObjectEntry>();
  runs_ = reader.next<Run>();
}

std::vector<Object> ObjectsView::all() const {
  std::vector<Object> objects(size());
  for (Index index = 0; index < size(); ++index) objects[index] = (*this)[index];
  return objects;
}

std::vector<RasterKey> ObjectsView::keys() const {
  std::vector<RasterKey> all(size());
  for (Index index = 0; index < size(); ++index) all[index] = key(index);
  return all;
}

ObjectList join_pieces(std::vector<ObjectPiece> pieces) {
  // Most come in order, with which a merge sort is quickest.
  std::stable_sort(pieces.begin(), pieces.end(),
                   [](const ObjectPiece& a, const ObjectPiece& b) { return a.key < b.key; });
  std::size_t runs = 0;
  for (const ObjectPiece& piece : pieces) runs += piece.runs.size();
  ObjectList joined;
  joined.runs.reserve(runs);
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    const auto first_piece = piece;
    const Index first_run = std::ssize(joined.runs);
    for (; piece != pieces.end() && piece->key == first_piece->key; ++piece) {
      joined.runs.insert(joined.runs.end(), piece->runs.begin(), piece->runs.end());
    }
    if (piece - first_piece > 1) mend_runs(joined.runs, first_run);
    joined.entries.push_back({first_piece->key, std::ssize(joined.runs), first_piece->label});
  }
  return joined;
}

}  // namespace tilewave::detail
