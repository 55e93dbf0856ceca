// Usage, under starpu_smpirun: simulate SCRIPTS GPU_SPEED DISK_SPEED LATENCY LINK_SPEED, with
// speeds in cores and in bytes per second. Each rank follows its script, with tasks that only let
// simulated time pass. The first prints the seconds that all have taken.

#include <starpu_mpi.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "script.hpp"

namespace {

/// StarPU's own time for a task, in the thread that submits it and again in the worker.
constexpr double overhead_seconds = 5e-6;
constexpr double launch_seconds = 20e-6;
/// A collective advances by one step at each look that `Ranks` takes at it. Once it has waited for
/// a while, it sleeps between its looks.
constexpr double eager_seconds = 300e-6;
constexpr double eager_step_seconds = 10e-6;
constexpr double sleepy_step_seconds = 100e-6;

double gpu_speed = 0;  // In cores.
double disk_bytes_per_second = 0;
double latency_seconds = 0;
double link_bytes_per_second = 0;

constexpr std::size_t room_bytes = std::size_t{1} << 30;

/// Under SimGrid only StarPU's thread may call MPI. But all ranks are in one process, and take
/// turns, so they can share the first one's memory.
struct Common {
  starpu_pthread_barrier_t meeting{};
  double disk_busy_until = 0;
  int arrivals = 0;
  double first_arrival = 0;
  void* room = std::malloc(room_bytes);
};
Common* common = nullptr;

double now() { return starpu_timing_now() / 1e6; }

void share_common(int rank, int ranks) {
  static Common own;
  common = &own;
  starpu_pthread_barrier_init(&own.meeting, nullptr, ranks);
  starpu_data_handle_t address = nullptr;
  starpu_variable_data_register(&address, STARPU_MAIN_RAM,
                                reinterpret_cast<std::uintptr_t>(&common), sizeof(void*));
  if (rank > 0) starpu_mpi_recv(address, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int other = 1; rank == 0 && other < ranks; ++other) {
    starpu_mpi_send(address, other, 0, MPI_COMM_WORLD);
  }
  starpu_data_unregister(address);
}

/// Nothing looks at the tiles, but SimGrid copies those that travel. So all lie in one place.
void let_tiles_overlap() {
  starpu_malloc_set_hooks(
      [](unsigned /*node*/, void** memory, std::size_t bytes, int /*flags*/) {
        *memory = common->room;
        return bytes <= room_bytes ? 0 : -ENOMEM;
      },
      [](unsigned /*node*/, void* /*memory*/, std::size_t /*bytes*/, int /*flags*/) { return 0; });
}

struct Cue {
  script::Line line;
  std::vector<script::Operand> operands;
  starpu_sem_t* finished = nullptr;
};

std::vector<Cue> read_script(const std::string& path) {
  std::ifstream file(path);
  std::vector<Cue> cues;
  for (script::Line line; file.read(reinterpret_cast<char*>(&line), sizeof line);) {
    cues.push_back({line, std::vector<script::Operand>(line.operands)});
    file.read(reinterpret_cast<char*>(cues.back().operands.data()),
              line.operands * std::streamsize{sizeof(script::Operand)});
  }
  return cues;
}

void pass(double seconds) { starpu_usleep(static_cast<float>(1e6 * seconds)); }

double seconds_on(starpu_worker_archtype worker, double on_a_core) {
  return overhead_seconds +
         (worker == STARPU_CPU_WORKER ? on_a_core : launch_seconds + on_a_core / gpu_speed);
}

void act(void** /*buffers*/, void* argument) {
  const Cue& cue = *static_cast<Cue*>(argument);
  double seconds = seconds_on(starpu_worker_get_type(starpu_worker_get_id()), cue.line.seconds);
  if (cue.line.bytes > 0) {
    common->disk_busy_until = std::max(common->disk_busy_until, now()) +
                              static_cast<double>(cue.line.bytes) / disk_bytes_per_second;
    seconds = std::max(seconds, common->disk_busy_until - now());
  }
  pass(seconds);
  starpu_sem_post(cue.finished);
}

double expect(starpu_task* task, starpu_perfmodel_arch* worker, unsigned /*implementation*/) {
  return 1e6 * seconds_on(worker->devices[0].type,
                          static_cast<Cue*>(task->cl_arg)->line.expected_seconds);
}

/// Submits and waits as `TaskQueue` and `Ranks` do.
class Rank {
 public:
  Rank() {
    share_common(rank_, ranks_);
    for (Batch& batch : batches_) starpu_sem_init(&batch.finished, 0, 0);
    model_.type = STARPU_PER_ARCH;
    model_.arch_cost_function = expect;
    for (starpu_codelet& codelet : codelets_) {
      codelet.cpu_funcs[0] = act;
      codelet.model = &model_;
      codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
      codelet.flags = STARPU_CODELET_SIMGRID_EXECUTE;
    }
    codelets_[1].cuda_funcs[0] = act;
  }

  void follow(const std::string& directory) {
    std::vector<Cue> cues = read_script(directory + "/script-" + std::to_string(rank_));
    for (const Cue& cue : cues) {
      for (const script::Operand& operand : cue.operands) ++data_[operand.tag].uses;
    }
    starpu_pthread_barrier_wait(&common->meeting);
    let_tiles_overlap();
    const double start = now();
    double owed = 0;
    for (Cue& cue : cues) {
      const bool is_task = cue.line.action == script::Action::task;
      owed += cue.line.planning_seconds + (is_task ? overhead_seconds : 0);
      // Each pause slows the simulator, so the shortest are taken together.
      if (!is_task || owed > 100e-6) pass(std::exchange(owed, 0));
      follow(cue);
    }
    starpu_pthread_barrier_wait(&common->meeting);
    if (rank_ == 0) std::printf("%.4f\n", now() - start);
  }

 private:
  struct Batch {
    starpu_sem_t finished{};
    int tasks = 0;
  };
  struct Datum {
    starpu_data_handle_t handle = nullptr;
    int uses = 0;
  };

  void follow(Cue& cue) {
    switch (cue.line.action) {
      case script::Action::task:
        return submit(cue);
      case script::Action::batch_end:
        batch_ = 1 - batch_;
        for (Batch& batch = batches_.at(batch_); batch.tasks > 0; --batch.tasks) {
          starpu_sem_wait(&batch.finished);
        }
        return;
      case script::Action::barrier:
        starpu_mpi_wait_for_all(MPI_COMM_WORLD);
        submitted_ = 0;
        return;
      default:
        return exchange(cue.line);
    }
  }

  void exchange(const script::Line& line) const {
    if (common->arrivals++ % ranks_ == 0) common->first_arrival = now();
    const double first_arrival = common->first_arrival;
    starpu_pthread_barrier_wait(&common->meeting);
    const double step =
        now() - first_arrival < eager_seconds ? eager_step_seconds : sleepy_step_seconds;
    pass(std::ceil(std::log2(ranks_)) * (std::max(step, latency_seconds) +
                                         static_cast<double>(line.bytes) / link_bytes_per_second));
  }

  void submit(Cue& cue) {
    std::vector<starpu_data_descr> operands;
    for (const script::Operand& operand : cue.operands) {
      starpu_data_handle_t& handle = data_[operand.tag].handle;
      if (handle == nullptr) {
        starpu_vector_data_register(&handle, -1, 0, static_cast<std::uint32_t>(operand.bytes), 1);
        starpu_mpi_data_register(handle, operand.tag, operand.owner);
      }
      const auto if_written = operand.is_read ? STARPU_RW : STARPU_W;
      operands.push_back({handle, operand.is_written ? if_written : STARPU_R});
    }
    cue.finished = &batches_.at(batch_).finished;
    batches_.at(batch_).tasks += cue.line.rank == rank_ ? 1 : 0;
    starpu_mpi_task_insert(MPI_COMM_WORLD, &codelets_.at(cue.line.has_cuda ? 1 : 0),
                           STARPU_EXECUTE_ON_NODE, cue.line.rank, STARPU_DATA_MODE_ARRAY,
                           operands.data(), cue.line.operands, STARPU_CL_ARGS_NFREE, &cue,
                           sizeof(Cue), STARPU_PRIORITY, -++submitted_, 0);
    for (const script::Operand& operand : cue.operands) {
      Datum& datum = data_[operand.tag];
      if (--datum.uses == 0) starpu_data_unregister_submit(datum.handle);
    }
  }

  int rank_ = starpu_mpi_world_rank();
  int ranks_ = starpu_mpi_world_size();

  starpu_perfmodel model_{};
  std::array<starpu_codelet, 2> codelets_{};  ///< Without and with CUDA.
  std::array<Batch, 2> batches_;
  int batch_ = 0;
  int submitted_ = 0;
  std::unordered_map<std::int64_t, Datum> data_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 6 || starpu_mpi_init_conf(&argc, &argv, 1, MPI_COMM_WORLD, nullptr) != 0) return 1;
  gpu_speed = std::strtod(argv[2], nullptr);
  disk_bytes_per_second = std::strtod(argv[3], nullptr);
  latency_seconds = std::strtod(argv[4], nullptr);
  link_bytes_per_second = std::strtod(argv[5], nullptr);
  starpu_malloc_on_node_set_default_flags(STARPU_MAIN_RAM, 0);
  Rank rank;
  rank.follow(argv[1]);
  starpu_mpi_shutdown();
  return 0;
}
