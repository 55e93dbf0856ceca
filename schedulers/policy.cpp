#include "tilewave/schedulers/policy.hpp"

#include <starpu.h>

#include <cstdlib>

namespace tilewave::detail {

void Policy::configure(starpu_conf& configuration) {
  // It weighs expected times and transfers, and follows the priorities that free tiles early.
  if (configuration.sched_policy_name == nullptr) configuration.sched_policy_name = "dmdas";
  // The dmda policies prefetch for queued tasks, and can hang when that fills the budget.
  setenv("STARPU_PREFETCH", "0", 0);
  PerformanceModels::set_defaults();
}

}  // namespace tilewave::detail
