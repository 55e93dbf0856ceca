#pragma once

#include <fstream>
#include <map>
#include <mutex>

#include "tilewave/core/runtime/task_queue.hpp"
#include "tilewave/graph/run_options.hpp"
#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {

/// The objects and rows of finished tiles, on the disk, so that a run which was killed can go on.
///
/// Each rank appends records to a file of its own. Each has a hash, so a file may end anywhere. A
/// later run reads all files, whatever ranks wrote them.
class Journal {
 public:
  /// Which result, by a hash of the nodes that lead to it, and which tile of it.
  struct Key {
    std::array<char, 32> lineage{};
    Index tile = 0;

    friend auto operator<=>(const Key&, const Key&) = default;  // NOLINT(*-use-nullptr)
  };

  /// The side of the tiles in the files that a run would resume from, or 0.
  static Index tile_in(const JournalOptions& options);

  /// All ranks make one together.
  Journal(const JournalOptions& options, Index tile, Ranks& ranks);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  /// Removes this rank's own file. Those of earlier runs stay, in case this one has failed.
  ~Journal();

  bool resumes() const { return !records_.empty(); }
  bool has(const Key& key) const { return records_.contains(key); }
  /// The task that fills the datum from a record, and the one that makes a record of it.
  Task loading(const Key& key, const DatumPtr& datum) const;
  Task saving(const Key& key, const DatumPtr& datum);

  /// After the run has succeeded, on all ranks together.
  void remove_all(Ranks& ranks);

 private:
  struct Record {
    Key key;
    Index file;
    Index offset;
    Index bytes;
  };

  void read_earlier(Ranks& ranks);
  std::vector<Record> records_in(Index file) const;
  void append(const Key& key, ConstBytes bytes);
  void close();

  std::filesystem::path directory_;
  std::string prefix_;  ///< Of the files of the same work and tiles.
  std::vector<std::unique_ptr<InputFile>> earlier_;
  std::map<Key, Record> records_;
  std::mutex writing_;
  std::filesystem::path own_path_;
  std::ofstream own_;
};

}  // namespace tilewave::detail
