// Makes StarPU's OpenCL worker take the tasks that a GPU could. It has its own memory node, so its
// data really travel; to work on them it maps the buffers, and calls the CPU's function.

#define CL_TARGET_OPENCL_VERSION 120
#include <starpu.h>

#include <deque>

#include "tilewave/core/runtime/codelet.hpp"
#include "tilewave/core/runtime/job.hpp"

namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) STARPU_OPENCL_REPORT_ERROR(status);
}

// NOLINTBEGIN(performance-no-int-to-ptr): StarPU gives addresses as integers.
void run_on_mapped_buffers(void** buffers, void* job) {
  starpu_task* task = starpu_task_get_current();
  cl_command_queue queue = nullptr;
  starpu_opencl_get_current_queue(&queue);
  std::vector<void*> on_host(buffers, buffers + STARPU_TASK_GET_NBUFFERS(task));
  std::deque<starpu_vector_interface> mapped;
  for (std::size_t place = 0; place < on_host.size(); ++place) {
    if (starpu_data_get_interface_id(STARPU_TASK_GET_HANDLE(task, place)) !=
        STARPU_VECTOR_INTERFACE_ID)
      continue;
    auto& vector = mapped.emplace_back(*static_cast<starpu_vector_interface*>(buffers[place]));
    cl_int status = CL_SUCCESS;
    vector.ptr = reinterpret_cast<std::uintptr_t>(clEnqueueMapBuffer(
        queue, reinterpret_cast<cl_mem>(vector.dev_handle), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
        vector.offset, vector.nx * vector.elemsize, 0, nullptr, nullptr, &status));
    check(status);
    on_host[place] = &vector;
  }
  tilewave::detail::run_on_cpu(on_host.data(), job);
  for (const starpu_vector_interface& vector : mapped) {
    check(clEnqueueUnmapMemObject(queue, reinterpret_cast<cl_mem>(vector.dev_handle),
                                  reinterpret_cast<void*>(vector.ptr), 0, nullptr, nullptr));
  }
  check(clFinish(queue));
}
// NOLINTEND(performance-no-int-to-ptr)

const auto amendment = tilewave::detail::amend_accelerated_codelet = [](starpu_codelet& codelet) {
  codelet.opencl_funcs[0] = run_on_mapped_buffers;
};

}  // namespace
