#pragma once

#include "tilewave/core/runtime/task.hpp"

struct starpu_codelet;  // NOLINT(readability-identifier-naming): StarPU's.

namespace tilewave::detail {

/// The workers that may take a task. Accelerators are all workers but the CPU's.
enum class Workers { cpu, accelerators, all };

/// StarPU keeps pointers to codelets and their models, so these last as long as the process.
starpu_codelet* codelet_for(const Task& task, Workers workers);

/// Lets tests give the codelets for accelerators a function for another kind of worker. Set it
/// before the first task.
extern void (*amend_accelerated_codelet)(starpu_codelet&);

}  // namespace tilewave::detail
