#include "tilewave/core/runtime/link.hpp"

#include <starpu_mpi.h>

#include <chrono>

#include "tilewave/core/runtime/engine.hpp"

namespace tilewave::detail {
namespace {

/// The median, since a rank may come late or lose its core.
double one_way_seconds(Engine& engine, std::uint32_t bytes, std::size_t trips) {
  const Index tag = engine.reserve_tags(1);
  const int rank = engine.ranks().rank();
  const int last = engine.ranks().count() - 1;
  if (rank != 0 && rank != last) return 0;
  std::vector<std::byte> message(bytes);
  starpu_data_handle_t handle = nullptr;
  starpu_vector_data_register(&handle, STARPU_MAIN_RAM,
                              reinterpret_cast<std::uintptr_t>(message.data()), bytes, 1);
  std::vector<double> times;
  while (times.size() < trips) {
    const auto start = std::chrono::steady_clock::now();
    if (rank == 0) starpu_mpi_send(handle, last, tag, MPI_COMM_WORLD);
    starpu_mpi_recv(handle, last - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank != 0) starpu_mpi_send(handle, 0, tag, MPI_COMM_WORLD);
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  starpu_data_unregister(handle);
  std::sort(times.begin(), times.end());
  return times[trips / 2] / 2;
}

}  // namespace

Link measure_link(Engine& engine) {
  constexpr std::uint32_t large = 1 << 20;
  const double latency = one_way_seconds(engine, 8, 9);
  return {latency, std::max(0.0, one_way_seconds(engine, large, 3) - latency) / large};
}

}  // namespace tilewave::detail
