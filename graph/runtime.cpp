#include "tilewave/graph/runtime.hpp"

#include "tilewave/core/runtime/engine.hpp"
#include "tilewave/graph/lowering/executor.hpp"

namespace tilewave {

Runtime::Runtime(const RuntimeOptions& options)
    : engine_(std::make_unique<detail::Engine>(options)) {}

Runtime::Runtime(int /*argc*/, char** /*argv*/, const RuntimeOptions& options) : Runtime(options) {}

Runtime::~Runtime() = default;

Report Runtime::run(const Workflow& workflow, const RunOptions& options) {
  const detail::Plan plan = detail::make_plan(*workflow.dag_);
  const detail::Settings settings = detail::agree_on_settings(plan, options, *engine_);
  return detail::execute(plan, settings, *engine_, rank() == 0 ? options.progress : nullptr);
}

void Runtime::on_every_rank(const std::function<void()>& work) { engine_->ranks().together(work); }

void Runtime::on_first_rank(const std::function<void()>& work) {
  on_every_rank([&] {
    if (rank() == 0) work();
  });
}

int Runtime::rank() const { return engine_->ranks().rank(); }
int Runtime::ranks() const { return engine_->ranks().count(); }
const RuntimeInfo& Runtime::info() const { return engine_->info(); }

}  // namespace tilewave
