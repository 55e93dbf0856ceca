#include "tilewave/schedulers/models/rank_speeds.hpp"

#include <starpu.h>

namespace tilewave::detail {
namespace {

/// The model of an imaginary task with this estimate.
constexpr const char* model_name = "speed of a worker";
constexpr double estimate = 1024;

starpu_perfmodel_arch* kind_of(std::size_t worker) {
  return starpu_worker_get_perf_archtype(static_cast<int>(worker), STARPU_NMAX_SCHED_CTXS);
}

struct Workforce {
  double cpu = 0;
  double gpu = 0;

  /// A quarter of the work, above all decoding, is the CPU's alone.
  double speed() const { return std::min(cpu + gpu, 4 * cpu); }
};

struct Speeds {
  Workforce counted;
  Workforce measured;
  Index unmeasured = 0;
};

}  // namespace

void record_worker_speeds(const std::vector<WorkerLog>& logs, PerformanceModels& models) {
  for (std::size_t worker = 0; worker < logs.size(); ++worker) {
    TimeSpent total;
    for (const auto& [codelet, time] : logs[worker].codelets) total += time;
    if (total.tasks < 20) continue;
    models.of(model_name)
        .record(kind_of(worker), estimate,
                estimate * total.seconds / logs[worker].estimated_seconds);
  }
}

std::vector<double> rank_speeds(Engine& engine, PerformanceModels& models, Devices devices) {
  std::vector<double> speeds;
  if (engine.ranks().count() == 1) {
    speeds.assign(engine.ranks().count(), 1);
    return speeds;
  }
  Speeds own;
  for (std::size_t worker = 0; worker < engine.info().workers.size(); ++worker) {
    const bool is_cpu = kind_of(worker)->devices[0].type == STARPU_CPU_WORKER;
    if (!is_cpu && devices == Devices::cpu) continue;
    const std::optional<double> time = models.of(model_name).measured(kind_of(worker), estimate);
    constexpr double cores_per_gpu = 4;  // A guess.
    (is_cpu ? own.counted.cpu : own.counted.gpu) += is_cpu ? 1 : cores_per_gpu;
    (is_cpu ? own.measured.cpu : own.measured.gpu) += time ? estimate / *time : 0;
    own.unmeasured += time ? 0 : 1;
  }
  const std::vector<Speeds> all = engine.ranks().poll(own);
  const bool all_measured =
      std::all_of(all.begin(), all.end(), [](const Speeds& rank) { return rank.unmeasured == 0; });
  for (const Speeds& rank : all) {
    const double speed = (all_measured ? rank.measured : rank.counted).speed();
    // Equal machines never measure quite the same.
    const auto alike = std::find_if(speeds.begin(), speeds.end(), [&](double other) {
      return all_measured && std::abs(other / speed - 1) < 0.05;
    });
    speeds.push_back(alike != speeds.end() ? *alike : speed);
  }
  return speeds;
}

}  // namespace tilewave::detail
