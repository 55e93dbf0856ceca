#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>

// NOLINTBEGIN(readability-identifier-naming): StarPU's.
struct starpu_perfmodel;
struct starpu_perfmodel_arch;
// NOLINTEND(readability-identifier-naming)

namespace tilewave::detail {

/// Learns how long one codelet takes on each kind of worker, as a function of a task's seed: its
/// estimated time on a core. Times are in microseconds. Any thread can ask and record.
///
/// It is a history model of StarPU's, with an entry for each power of two of the seed. A regression
/// would have nothing to go on while all tiles are alike, and would never forget a spike.
class PerformanceModel {
 public:
  explicit PerformanceModel(const std::string& codelet);
  PerformanceModel(const PerformanceModel&) = delete;
  PerformanceModel& operator=(const PerformanceModel&) = delete;
  ~PerformanceModel();

  /// From measurements of tasks with a similar seed, if there are enough.
  std::optional<double> measured(starpu_perfmodel_arch* worker, double seed) const;
  /// That, or else from the seed.
  double expected(starpu_perfmodel_arch* worker, double seed) const;
  void record(starpu_perfmodel_arch* worker, double seed, double time);

  /// Replaces the file at once, so that no other process ever reads a part of it. The model
  /// cannot be used afterwards.
  void save();

 private:
  std::unique_ptr<starpu_perfmodel> history_;
  std::atomic<bool> has_changed_ = false;
};

/// The models of a process. StarPU must be running for as long as they exist.
class PerformanceModels {
 public:
  /// Before StarPU starts.
  static void set_defaults();
  /// StarPU's, which all machines with this home share. A file's name ends in its machine's.
  static std::filesystem::path directory();

  /// Loads it at the first call. For the thread that submits.
  PerformanceModel& of(const std::string& codelet);
  void save();
  /// Forgets all, also the files of other machines. No task may be under way.
  void reset();

  /// Whether tasks are recorded.
  bool learn = true;

 private:
  std::map<std::string, PerformanceModel> models_;
};

}  // namespace tilewave::detail
