#pragma once

#include <filesystem>
#include <map>

#include "tilewave/graph/patterns/traits.hpp"
#include "tilewave/graph/table_summary.hpp"
#include "tilewave/io/format.hpp"

/// The patterns that only the builder itself emits: where a workflow begins and ends.
namespace tilewave::detail {

struct Read {
  static constexpr double cost = 8;  ///< Nanoseconds per pixel.

  SourcePtr source;
  int level = 0;
  std::optional<OpenOptions> opened;  ///< If the workflow itself has opened the source.

  static Traits traits() { return {.work = Work::pixels_and_content}; }
};

/// Hands its input on to the next phase.
struct EndRound {
  static Traits traits() { return {.phases = 1, .ends_round = true}; }
};

struct WriteImage {
  std::filesystem::path path;
  ImageSink sink;

  static Traits traits() { return {.is_sink = true}; }
};

/// Its input is the table, after its objects if the sink needs those.
struct WriteTable {
  std::filesystem::path path;
  TableSink sink;
  Index columns = 0;
  Index rows_per_file = 0;

  static Traits traits() { return {.work = Work::objects, .is_sink = true}; }
};

struct CollectImage {
  std::shared_ptr<std::optional<Raster>> result;
  std::optional<View> target;  ///< In place of the result.

  static Traits traits() { return {.is_sink = true}; }
};

struct CollectStatistic {
  std::shared_ptr<std::optional<std::vector<double>>> result;

  static Traits traits() { return {.is_sink = true}; }
};

struct CollectRows {
  std::shared_ptr<std::optional<Rows>> result;

  static Traits traits() { return {.work = Work::objects, .is_sink = true}; }
};

struct Summarise {
  std::function<void(std::map<Index, TableSummary>)> take;
  std::vector<std::string> columns;
  /// Its whole numbers make the groups, and other rows are in none. Without it, all are in group 0.
  std::optional<Index> key_column;

  static Traits traits() { return {.is_sink = true}; }
};

}  // namespace tilewave::detail
