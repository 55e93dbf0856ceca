#include "tilewave/schedulers/models/rank_speeds.hpp"

#include <starpu.h>

namespace tilewave::detail {
namespace {

constexpr double estimate = PerformanceModels::speed_estimate;

starpu_perfmodel_arch* kind_of(std::size_t worker) {
  return starpu_worker_get_perf_archtype(static_cast<int>(worker), STARPU_NMAX_SCHED_CTXS);
}

bool is_core(std::size_t worker) { return kind_of(worker)->devices[0].type == STARPU_CPU_WORKER; }

/// NaN if that of some worker is.
double speed_of_rank(const Engine& engine, Devices devices,
                     const std::function<double(std::size_t worker)>& speed_of) {
  double cores = 0;
  double gpus = 0;
  for (std::size_t worker = 0; worker < engine.info().workers.size(); ++worker) {
    if (is_core(worker)) {
      cores += speed_of(worker);
    } else if (devices != Devices::cpu && engine.accelerator_room() > 0) {
      gpus += speed_of(worker);
    }
  }
  // A quarter of the work, above all decoding, is the CPU's alone.
  return std::min(cores + gpus, 4 * cores);
}

}  // namespace

void record_worker_speeds(const std::vector<WorkerLog>& logs, PerformanceModels& models) {
  PerformanceModel& model = models.of_speed();
  for (std::size_t worker = 0; worker < logs.size(); ++worker) {
    TimeSpent total;
    for (const auto& [codelet, time] : logs[worker].codelets) total += time;
    // The times of a few brief tasks are all overhead.
    if (logs[worker].estimated_seconds < 0.01) continue;
    // StarPU drops a model's first sample, and all after a few spikes, and trusts it from the
    // third.
    for (int turn = 0; turn == 0 || (turn < 100 && !model.measured(kind_of(worker), estimate));
         ++turn)
      model.record(kind_of(worker), estimate,
                   estimate * total.seconds / logs[worker].estimated_seconds);
  }
}

double counted_speed(const Engine& engine, Devices devices) {
  constexpr double cores_per_gpu = 4;  // A guess.
  return speed_of_rank(engine, devices,
                       [](std::size_t worker) { return is_core(worker) ? 1 : cores_per_gpu; });
}

RankSpeeds rank_speeds(Engine& engine, PerformanceModels& models, Devices devices) {
  struct Speeds {
    double counted;
    double measured;
  };
  const auto measured = [&](std::size_t worker) {
    const std::lock_guard submitting(engine.submitting());
    return estimate / models.of_speed().measured(kind_of(worker), estimate).value_or(NAN);
  };
  const std::vector<Speeds> all = engine.ranks().poll(
      Speeds{counted_speed(engine, devices), speed_of_rank(engine, devices, measured)});
  RankSpeeds speeds{.uncalibrated = std::count_if(all.begin(), all.end(), [](const Speeds& rank) {
                      return std::isnan(rank.measured);
                    })};
  std::vector<double>& values = speeds.values;
  for (const Speeds& rank : all) {
    // Equal machines never measure quite the same.
    const auto alike = std::find_if(values.begin(), values.end(), [&](double other) {
      return std::abs(other / rank.measured - 1) < 0.05;
    });
    const double speed = alike != values.end() ? *alike : rank.measured;
    values.push_back(speeds.uncalibrated > 0 ? rank.counted : speed);
  }
  return speeds;
}

}  // namespace tilewave::detail
