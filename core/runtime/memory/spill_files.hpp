#pragma once

#include <deque>
#include <filesystem>
#include <list>
#include <mutex>
#include <system_error>

#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// Room on a disk, shared out in extents to any threads. It lies in a few large files, since a file
/// for each tile takes longer to create and remove than to write. They have no names, and so go
/// when the process does, however that ends.
class SpillFiles {
  struct File;
  struct Place {
    File* file = nullptr;
    Index start = 0;
    Index size = 0;
    bool is_fetched = false;
  };

 public:
  using Extent = std::list<Place>::iterator;

  explicit SpillFiles(std::filesystem::path directory, Index file_bytes = Index{1} << 30);
  SpillFiles(const SpillFiles&) = delete;
  SpillFiles& operator=(const SpillFiles&) = delete;
  ~SpillFiles();

  /// If no file can be made for it, writing and reading will say so.
  Extent allocate(Index size);
  void release(Extent extent);

  [[nodiscard]] std::error_code write(Extent extent, Index offset, ConstBytes bytes);
  [[nodiscard]] std::error_code read(Extent extent, Index offset, Bytes bytes);

 private:
  /// Only for advice to Linux, so it does no harm if its file has been closed meanwhile.
  struct Range {
    int descriptor;
    Index start;
    Index size;

    void advise(int advice) const;
  };

  static Range range_of(const Place& place);
  void uncache_older_writes(const Place& newest);
  void fetch_those_after(Extent extent);

  std::filesystem::path directory_;
  Index file_bytes_;
  std::mutex mutex_;
  std::list<File> files_;
  std::list<Place> by_age_;
  std::deque<Range> cached_writes_;
  Index cached_bytes_ = 0;
};

}  // namespace tilewave::detail
