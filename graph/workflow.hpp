#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "tilewave/graph/run_options.hpp"
#include "tilewave/graph/table_summary.hpp"
#include "tilewave/graph/tables.hpp"
#include "tilewave/io/image_options.hpp"
#include "tilewave/io/image_source.hpp"

namespace tilewave {

struct ReadOptions {
  int level = 0;
  /// The micrometres per pixel of the first level, in place of what the file says.
  std::optional<double> mpp;
  /// For a file that is given by its path.
  OpenOptions open;
  /// Of an image of the same size, whose origin, scale and spacing it takes, as labels do their
  /// image's.
  std::optional<ImageInfo> place;
};

struct TableOptions {
  /// Above 0, it splits "name.csv" into "name-0001.csv" and so on, each of which is a whole file.
  Index rows_per_file = 0;
  /// By the names of columns: what is written in place of their values 1, 2 and so on.
  std::map<std::string, std::vector<std::string>> texts;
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

template <class Typed>
struct TypedResult {
  auto get() const { return Typed::read(numbers.get()); }

  Result<std::vector<double>> numbers;
};

/// A graph of operations on whole images. Building it checks everything but computes nothing;
/// `Runtime::run` then computes what is written or collected. All ranks must build the same one.
class Workflow {
 public:
  Workflow();

  Image read(const std::filesystem::path& path, const ReadOptions& options = {});
  Image read(const SourcePtr& source, const ReadOptions& options = {});

  /// By the suffix, in any of the `formats`: `.tif` or `.tiff` for a lossless OME-TIFF pyramid or
  /// stack, `.zarr` for OME-Zarr, `.svs`, `.png`, `.jpg`, `.nii`, `.nii.gz`.
  void write(const Image& image, std::filesystem::path path, const ImageOptions& options = {});
  /// By the extension: `.csv`, or for objects `.geojson` with their outlines; compressed if `.gz`
  /// follows. `.parquet` has the outlines where there are any, and is then GeoParquet.
  void write(const Table& table, const std::filesystem::path& path,
             const TableOptions& options = {});

  /// For images that fit in the memory of every rank.
  Result<Raster> collect(const Image& image);
  /// The same, into the caller's own memory, which no input may share. If the run fails, the view
  /// may be partly written.
  void collect_into(const Image& image, const View& target);
  Result<std::vector<double>> collect(const Statistic& statistic);
  /// For tables that fit in the memory of every rank, at 8 bytes a value.
  Result<Rows> collect(const Table& table);
  /// For a statistic that has a type of its own, such as `Match`.
  template <std::derived_from<Statistic> Typed>
  requires requires(std::vector<double> numbers) { Typed::read(numbers); }
  auto collect(const Typed& statistic) { return TypedResult<Typed>{collect(Statistic(statistic))}; }
  /// Exact, however many rows there are.
  Result<TableSummary> summarise(const Table& table);
  /// One for the rows whose `key` column is 1, one for 2, and so on up to `groups`. These have no
  /// histograms.
  Result<std::vector<TableSummary>> summarise_groups(const Table& table, const std::string& key,
                                                     Index groups);
  /// The same for each value of an integer or a boolean. Rows where it is NaN are in no group.
  Result<std::map<Index, TableSummary>> summarise_by(const Table& table, const Column& key);

  /// Leaves only the operations, so that the next run computes what is asked for from now on.
  void forget_outputs();

  /// The graph as it would run, in Graphviz's language.
  std::string to_dot(const RunOptions& options = {}) const;

 private:
  friend class Runtime;
  Image read(const SourcePtr& source, const ReadOptions& options,
             const std::optional<OpenOptions>& opened);
  void check_unused(const std::filesystem::path& path, bool for_writing) const;

  std::shared_ptr<detail::Dag> dag_;
};

}  // namespace tilewave
