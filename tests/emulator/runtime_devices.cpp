// CUDA's runtime, as far as Tilewave and StarPU use it: devices, streams and events. The dynamic
// linker finds these functions before those of libcudart.

#include <cuda_runtime_api.h>

#include <chrono>
#include <cstring>
#include <memory>

#include "emulator/counts.hpp"
#include "emulator/grid.hpp"
#include "emulator/memory.hpp"
#include "emulator/stream.hpp"
#include "emulator/support.hpp"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

using namespace emulator;
using Clock = std::chrono::steady_clock;

struct CUevent_st {
  CUstream_st* stream = nullptr;
  std::size_t position = 0;
  std::shared_ptr<Clock::time_point> time;

  bool has_happened() const { return stream == nullptr || stream->has_reached(position); }
};

/// Open MPI's, by which StarPU decides whether to hand it addresses on the device.
extern "C" int MPIX_Query_cuda_support() { return setting("TILEWAVE_EMULATED_CUDA_AWARE_MPI", 0); }

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = setting("TILEWAVE_EMULATED_GPUS", 1);
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= setting("TILEWAVE_EMULATED_GPUS", 1)) return cudaErrorInvalidDevice;
  if (setting("TILEWAVE_EMULATED_BUSY", 0) != 0) return cudaErrorDevicesUnavailable;
  current_device = device;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  *properties = {};
  std::strcpy(properties->name, "emulated");
  properties->totalGlobalMem = total_memory();
  properties->major = 9;
  properties->multiProcessorCount = multiprocessors;
  properties->concurrentKernels = 1;
  properties->pciBusID = 0xe0 + device;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  *value = cudaComputeModeDefault;
  return attribute == cudaDevAttrComputeMode ? cudaSuccess : cudaErrorNotSupported;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int /*device*/, int /*peer*/) {
  *can = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  count("device_waits");
  finish_streams(current_device);
  return cudaSuccess;
}

cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = make_stream(current_device);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  stream->run_until();
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  count("stream_waits");
  stream->run_until();
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return stream->has_reached(SIZE_MAX) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto time = std::make_shared<Clock::time_point>();
  *event = {stream, stream->add([time] { *time = Clock::now(); }), time};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (event->stream != nullptr) event->stream->run_until(event->position);
  return cudaSuccess;
}

/// Asking often enough gets the work done.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  if (random_below(3) == 0) return cudaEventSynchronize(event);
  return event->has_happened() ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  if (!start->time || !end->time) return cudaErrorInvalidResourceHandle;
  if (!start->has_happened() || !end->has_happened()) return cudaErrorNotReady;
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return cudaSuccess;
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
