#pragma once

#include "tilewave/schedulers/models/performance_models.hpp"

namespace tilewave::detail {

/// How a rank gives tasks to its workers: by StarPU's policy `dmdas`, unless `STARPU_SCHED` names
/// another, with the times that the performance models expect. It must outlive its engine.
class Policy final : public Scheduler {
 public:
  void configure(starpu_conf& configuration) override;
  TimeModel& model_of(const std::string& codelet, const std::string& variant) override {
    return models.of(codelet, variant);
  }
  bool learns() const override { return models.learn && PerformanceModels::may_learn(); }
  void stop() override { models.save_and_unload(); }

  PerformanceModels models;
};

}  // namespace tilewave::detail
