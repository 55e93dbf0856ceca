#include "tilewave/core/cuda/cuda_devices.hpp"

#include <fmt/core.h>
#include <starpu.h>

#include <fstream>
#include "tilewave/core/cuda/check.hpp"

namespace tilewave::detail {

CudaDevices find_cuda_devices() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    int driver = 0;
    cuda::check(cudaDriverGetVersion(&driver), "name its driver");
    return {{},
            driver == 0 ? "there is no NVIDIA driver"
                        : fmt::format("CUDA says: {}", cudaGetErrorString(status))};
  }
  CudaDevices found{{}, "there is no GPU of compute capability 7.5 or more", count};
  std::string driver;
  std::getline(std::ifstream("/proc/driver/nvidia/version"), driver);
  for (int number = 0; number < std::min(count, STARPU_MAXCUDADEVS); ++number) {
    cudaDeviceProp device{};
    cuda::check(cudaGetDeviceProperties(&device, number), "describe itself");
    if (10 * device.major + device.minor < 75) continue;
    found.usable.push_back({number,
                            fmt::format("{:04x}:{:02x}:{:02x}.0", device.pciDomainID,
                                        device.pciBusID, device.pciDeviceID),
                            static_cast<Index>(device.totalGlobalMem), 1,
                            fmt::format("{} {}", static_cast<const char*>(device.name), driver)});
  }
  return found;
}

Index free_memory_of(const CudaDevice& device) {
  std::size_t free = 0;
  std::size_t total = 0;
  const bool is_open =
      cudaSetDevice(device.number) == cudaSuccess && cudaMemGetInfo(&free, &total) == cudaSuccess;
  return is_open ? static_cast<Index>(free) : 0;
}

void point_cpu_workers_at(const CudaDevice& device) {
  int number = device.number;
  starpu_execute_on_each_worker([](void* own) { starpu_cuda_set_device(*static_cast<int*>(own)); },
                                &number, STARPU_CPU);
}

}  // namespace tilewave::detail
