#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>

#include "tilewave/core/runtime/scheduler.hpp"

struct starpu_perfmodel;  // NOLINT(readability-identifier-naming): StarPU's.

namespace tilewave::detail {

/// Learns the times of one codelet. Until it has, it is seeded by the tasks' estimates.
///
/// It is a history model of StarPU's, with an entry for each power of two of the estimate. A
/// regression would have nothing to go on while all tiles are alike, and would never forget a
/// spike.
class PerformanceModel final : public TimeModel {
 public:
  /// `broader` learns all that this one does, and answers until this one can. After it comes the
  /// worker's `speed`, if that has been measured.
  explicit PerformanceModel(const std::string& codelet, PerformanceModel* broader = nullptr,
                            const PerformanceModel* speed = nullptr);
  PerformanceModel(const PerformanceModel&) = delete;
  PerformanceModel& operator=(const PerformanceModel&) = delete;
  ~PerformanceModel();

  /// From measurements of tasks with a similar estimate, if there are enough.
  std::optional<double> measured(starpu_perfmodel_arch* worker, double estimate) const;
  /// That, or else from the estimate.
  double expected(starpu_perfmodel_arch* worker, double estimate) const override;
  void record(starpu_perfmodel_arch* worker, double estimate, double time) override;

  /// Replaces the file at once, so that no other process ever reads a part of it. The model
  /// cannot be used afterwards.
  void save();

 private:
  std::unique_ptr<starpu_perfmodel> history_;
  PerformanceModel* broader_;
  const PerformanceModel* speed_;
  std::atomic<bool> has_changed_ = false;
};

/// The models of a process. StarPU must be running while any is loaded.
class PerformanceModels {
 public:
  /// Before StarPU starts.
  static void set_defaults();
  /// StarPU's, which all machines with this home share. A file's name ends in its machine's.
  static std::filesystem::path directory();

  /// Unless STARPU_CALIBRATE is 0.
  static bool may_learn();

  /// Loads it at the first call. For the thread that submits. All variants of a codelet also teach
  /// one broader model.
  PerformanceModel& of(const std::string& codelet, const std::string& variant = "");
  /// That of an imaginary task with the estimate `speed_estimate`.
  PerformanceModel& of_speed();
  static constexpr double speed_estimate = 1024;
  void save_and_unload();
  /// Forgets all, also the files of other machines. No task may be under way.
  void reset();

  /// Whether tasks are recorded.
  bool learn = true;

 private:
  std::map<std::string, PerformanceModel> models_;
};

/// StarPU's name for that kind of worker.
starpu_perfmodel_arch* a_core();

}  // namespace tilewave::detail
