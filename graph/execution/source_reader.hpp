#pragma once

#include <mutex>

#include "tilewave/core/runtime/ranks.hpp"
#include "tilewave/core/runtime/task.hpp"
#include "tilewave/graph/report.hpp"
#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// Reads pixels for the tasks of one run, and keeps track of the bad tiles that they go around.
class SourceReader {
 public:
  explicit SourceReader(bool skips_bad_tiles) : skips_bad_tiles_(skips_bad_tiles) {}

  void read(const ImageSource& source, int level, const View& pixels, TaskContext& context);
  /// Those of all ranks, in an order that does not depend on who met them.
  std::vector<BadTile> gather_bad_tiles(Ranks& ranks) const;

 private:
  bool skips_bad_tiles_;
  std::mutex mutex_;
  std::vector<BadTile> bad_tiles_;
};

}  // namespace tilewave::detail
