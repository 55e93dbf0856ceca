#include "tilewave/core/runtime/codelet.hpp"

#include <starpu.h>

#include <map>
#include <tuple>

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/core/runtime/job.hpp"

namespace tilewave::detail {
namespace {

/// The policies ask for each worker, and all cores are alike.
double expected_microseconds(starpu_task* task, starpu_perfmodel_arch* worker,
                             unsigned /*implementation*/) {
  Job& job = *static_cast<Job*>(task->cl_arg);
  const auto expected = [&] {
    return job.model->expected(worker, estimated_microseconds_of(task));
  };
  if (worker->devices[0].type != STARPU_CPU_WORKER) return expected();
  if (job.on_a_core == 0) job.on_a_core = expected();
  return job.on_a_core;
}

starpu_perfmodel* model_named(const std::string& name) {
  static std::map<std::string, starpu_perfmodel> models;
  const auto [position, is_new] = models.try_emplace(name);
  starpu_perfmodel& model = position->second;
  if (is_new) {
    model.type = STARPU_PER_ARCH;
    model.arch_cost_function = expected_microseconds;
    model.symbol = position->first.c_str();
  }
  return &model;
}

/// Where an accelerator's task finds each operand. StarPU takes that from the codelet.
std::vector<int> places_of(const Task& task) {
  std::vector<int> places;
  for (const Task::Operand& operand : task.operands) {
    places.push_back(operand.datum->has_variable_size() ? STARPU_SPECIFIC_NODE_CPU
                                                        : STARPU_SPECIFIC_NODE_LOCAL);
  }
  return places;
}

}  // namespace

void (*amend_accelerated_codelet)(starpu_codelet&) = nullptr;

starpu_codelet* codelet_for(const Task& task, Workers workers) {
  static std::map<std::tuple<std::string, Workers, std::vector<int>>, starpu_codelet> codelets;
  const auto [position, is_new] = codelets.try_emplace(
      {task.codelet, workers, workers == Workers::cpu ? std::vector<int>() : places_of(task)});
  starpu_codelet& codelet = position->second;
  if (!is_new) return &codelet;

  codelet.model = model_named(task.codelet);
  codelet.name = codelet.model->symbol;
  codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  if (workers != Workers::accelerators) codelet.cpu_funcs[0] = run_on_cpu;
  if (workers == Workers::cpu) return &codelet;

  if (built_with_cuda) {
    codelet.cuda_funcs[0] = run_on_cuda;
    codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
  }
  codelet.specific_nodes = 1;
  codelet.dyn_nodes = const_cast<int*>(std::get<std::vector<int>>(position->first).data());
  if (amend_accelerated_codelet != nullptr) amend_accelerated_codelet(codelet);
  return &codelet;
}

}  // namespace tilewave::detail
