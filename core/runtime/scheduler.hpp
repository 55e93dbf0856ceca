#pragma once

#include <string>

// NOLINTBEGIN(readability-identifier-naming): StarPU's.
struct starpu_conf;
struct starpu_perfmodel_arch;
// NOLINTEND(readability-identifier-naming)

/// What the engine asks of `schedulers/`.
namespace tilewave::detail {

/// How long a codelet takes on each kind of worker, given a task's estimate. Times are in
/// microseconds. Any thread can ask and record.
class TimeModel {
 public:
  virtual double expected(starpu_perfmodel_arch* worker, double estimate) const = 0;
  virtual void record(starpu_perfmodel_arch* worker, double estimate, double time) = 0;

 protected:
  ~TimeModel() = default;
};

class Scheduler {
 public:
  /// Before StarPU starts: its policy, and that policy's settings.
  virtual void configure(starpu_conf& configuration) = 0;
  /// For the thread that submits.
  virtual TimeModel& model_of(const std::string& codelet, const std::string& variant) = 0;
  virtual bool learns() const = 0;
  /// Just before StarPU ends.
  virtual void stop() = 0;

 protected:
  ~Scheduler() = default;
};

}  // namespace tilewave::detail
