#include "tilewave/codelets/objects/kernels.hpp"

namespace tilewave::detail {

void emit_parts(Object object, const Patch& patch, std::span<const std::int32_t> labels,
                const Emit& emit) {
  struct Piece {
    std::int32_t label;
    Run run;
  };
  std::vector<Piece> pieces;
  pieces.reserve(2 * object.size());
  for (const Run& run : object) {
    const std::int32_t* row = &labels[patch.start_of(run)];
    for (std::int32_t begin = 0, end = 1; end <= run.length(); ++end) {
      if (end < run.length() && row[end] == row[begin]) continue;
      pieces.push_back({row[begin], {run.y, run.begin + begin, run.begin + end}});
      begin = end;
    }
  }
  std::sort(pieces.begin(), pieces.end(), [](const Piece& a, const Piece& b) {
    return a.label != b.label ? a.label < b.label : a.run < b.run;
  });
  std::vector<Run> part;
  for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
    part.push_back(piece->run);
    if (piece + 1 != pieces.end() && piece[1].label == piece->label) continue;
    emit(part);
    part.clear();
  }
}

}  // namespace tilewave::detail
