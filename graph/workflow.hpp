#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/graph/node.hpp"
#include "tilewave/graph/run_options.hpp"
#include "tilewave/graph/table_summary.hpp"
#include "tilewave/io/image_source.hpp"

namespace tilewave {

struct ReadOptions {
  int level = 0;
  /// The micrometres per pixel of the first level, in place of what the file says.
  std::optional<double> mpp;
};

struct TableOptions {
  /// Above 0, it splits "name.csv" into "name-0001.csv" and so on, each of which is a whole file.
  Index rows_per_file = 0;
};

/// A value that every rank has once its workflow has run.
template <class T>
class Result {
 public:
  const T& get() const {
    if (!*value_) throw UsageError("a result was asked for before its workflow had run");
    return **value_;
  }

 private:
  friend class Workflow;
  Result() = default;
  std::shared_ptr<std::optional<T>> value_ = std::make_shared<std::optional<T>>();
};

/// A graph of operations on whole images. Building it checks everything but computes nothing;
/// `Runtime::run` then computes what is written or collected. All ranks must build the same one.
class Workflow {
 public:
  Workflow();

  Image read(const std::filesystem::path& path, const ReadOptions& options = {});
  Image read(const SourcePtr& source, const ReadOptions& options = {});

  /// By the extension: `.tif` or `.tiff` for a lossless OME-TIFF pyramid, `.svs`, `.png`, `.jpg`.
  void write(const Image& image, const std::filesystem::path& path);
  /// By the extension: `.csv`, or `.geojson` with the objects' outlines; compressed if `.gz`
  /// follows.
  void write(const Table& table, const std::filesystem::path& path,
             const TableOptions& options = {});

  /// For images that fit in the memory of every rank.
  Result<Raster> collect(const Image& image);
  Result<std::vector<double>> collect(const Statistic& statistic);
  /// Exact, however many rows there are.
  Result<TableSummary> summarise(const Table& table);

  /// The graph as it would run, in Graphviz's language.
  std::string to_dot(const RunOptions& options = {}) const;

 private:
  friend class Runtime;
  void check_unused(const std::filesystem::path& path, bool for_writing) const;

  std::shared_ptr<detail::Dag> dag_;
};

}  // namespace tilewave
