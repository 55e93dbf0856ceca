#include "tilewave/graph/runtime.hpp"

#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/core/runtime/memory/tile_memory.hpp"
#include "tilewave/graph/execution/executor.hpp"
#include "tilewave/graph/execution/forecast.hpp"
#include "tilewave/graph/execution/gpu_check.hpp"
#include "tilewave/schedulers/balance/small_jobs.hpp"
#include "tilewave/schedulers/models/rank_speeds.hpp"
#include "tilewave/schedulers/policy.hpp"

namespace tilewave {

Runtime::Runtime(const RuntimeOptions& options)
    : policy_(std::make_unique<detail::Policy>()),
      engine_(std::make_unique<detail::Engine>(options, *policy_)) {}

Runtime::Runtime(int /*argc*/, char** /*argv*/, const RuntimeOptions& options) : Runtime(options) {}

Runtime::~Runtime() = default;

Report Runtime::run(const Workflow& workflow, const RunOptions& options) {
  const detail::Plan plan = detail::make_plan(*workflow.dag_, options.ghost);
  if (options.devices != Devices::cpu) detail::check_gpus(*this, *engine_);
  const detail::Settings settings = detail::agree_on_settings(plan, options, *engine_);
  return detail::execute(plan, settings, *engine_, policy_->models, options,
                         learning_ == Learning::calibrating && policy_->learns());
}

Forecast Runtime::forecast(const Workflow& workflow, int ranks, const RunOptions& options) {
  return detail::forecast(detail::make_plan(*workflow.dag_, options.ghost), options,
                          std::max(1, ranks), *engine_, policy_->models);
}

Index Runtime::tile_for(const Workflow& workflow, int ranks, const RunOptions& options) const {
  return detail::choose_tile(detail::make_plan(*workflow.dag_, options.ghost), options.tile,
                             detail::capacity_of(*engine_), std::max(1, ranks));
}

void Runtime::on_every_rank(const std::function<void()>& work) { engine_->ranks().together(work); }

void Runtime::on_first_rank(const std::function<void()>& work) {
  on_every_rank([&] {
    if (rank() == 0) work();
  });
}

std::string Runtime::from_first_rank(std::string text) {
  on_every_rank([] {});
  engine_->ranks().announce_text(text);
  return text;
}

std::vector<std::string> Runtime::share_out(const std::vector<double>& costs, int at_once,
                                            const std::function<std::string(Index)>& job) {
  if (at_once > 1 && costs.size() > 1)
    detail::keep_freed_memory(info().memory_bytes / 16 / at_once);
  return detail::share_out(*engine_,
                           detail::rank_speeds(*engine_, policy_->models, Devices::all).values,
                           costs, at_once, job);
}

void Runtime::set_learning(Learning learning) {
  learning_ = learning;
  policy_->models.learn = learning != Learning::off;
}

void Runtime::reset_models() {
  on_every_rank([&] { policy_->models.reset(); });
}

std::filesystem::path Runtime::model_directory() const {
  return detail::PerformanceModels::directory();
}

int Runtime::rank() const { return engine_->ranks().rank(); }
int Runtime::ranks() const { return engine_->ranks().count(); }
const RuntimeInfo& Runtime::info() const { return engine_->info(); }

}  // namespace tilewave
