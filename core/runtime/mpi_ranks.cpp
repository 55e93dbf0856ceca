#include "tilewave/core/runtime/mpi_ranks.hpp"

#include <mpi.h>

#include <chrono>
#include <cstdlib>
#include <optional>
#include <thread>

#include <map>
#include <mutex>
#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/core/files/writable.hpp"
#include "tilewave/core/runtime/heartbeat.hpp"
#include "tilewave/core/runtime/options.hpp"

namespace tilewave {

bool started_by_launcher() {
  const auto names = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"};
  return std::any_of(names.begin(), names.end(),
                     [](const char* name) { return std::getenv(name) != nullptr; });
}

namespace detail {
namespace {

constexpr const char* session_variable = "OMPI_MCA_orte_tmpdir_base";

void set_open_mpi_defaults(std::optional<TemporaryPath>& session) {
  // Else StarPU's progress thread spins on a core that a worker needs.
  setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
  if (started_by_launcher()) return;
  // A lone process needs no daemon and no search for networks, which slow its start.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  // Lone processes would all share one session directory, and the first to end removes it.
  if (std::getenv(session_variable) != nullptr) return;
  const std::filesystem::path own = temporary_name_in(temporary_directory(), ".scratch");
  session.emplace(own);
  setenv(session_variable, own.c_str(), 1);
}

/// Open MPI takes any process in a step of Slurm for one that srun's PMI serves, and else aborts.
void start_mpi() {
  std::map<std::string, std::string> hidden;
  for (const char* name : {"SLURM_JOBID", "SLURM_NODELIST", "SLURM_STEP_ID"}) {
    if (started_by_launcher() || std::getenv(name) == nullptr) continue;
    hidden[name] = std::getenv(name);
    unsetenv(name);
  }
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threading);
  for (const auto& [name, value] : hidden) setenv(name.c_str(), value.c_str(), 1);
}

/// Runs a non-blocking call to its end. MPI's own wait would spin for all of it. But a collective
/// takes a step at each look, so sleeping from the start would slow every one.
template <class Start>
void complete(Start&& start) {
  using namespace std::chrono_literals;
  MPI_Request request = MPI_REQUEST_NULL;
  start(&request);
  const auto eager_until = std::chrono::steady_clock::now() + 300us;
  for (int done = 0;;) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    if (std::chrono::steady_clock::now() > eager_until) std::this_thread::sleep_for(50us);
  }
}

}  // namespace

struct MpiRanks::Communicators {
  MPI_Comm all = MPI_COMM_NULL;
  MPI_Comm node = MPI_COMM_NULL;
  std::optional<TemporaryPath> session;
  std::optional<Heartbeat> heartbeat;
  std::mutex asking;
};

MpiRanks::MpiRanks(double timeout_seconds) : communicators_(std::make_unique<Communicators>()) {
  int started = 0;
  int ended = 0;
  int threading = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (ended != 0)
    throw UsageError("MPI cannot start twice: keep one Runtime for the whole program");
  started_mpi_ = started == 0;
  if (started_mpi_) {
    set_open_mpi_defaults(communicators_->session);
    start_mpi();
    // A program that this one starts needs a directory of its own.
    if (communicators_->session) unsetenv(session_variable);
  }
  MPI_Query_thread(&threading);
  if (threading < MPI_THREAD_MULTIPLE) {
    throw Error("MPI runs without MPI_THREAD_MULTIPLE; use an MPI library that offers it");
  }
  MPI_Comm_dup(MPI_COMM_WORLD, &communicators_->all);
  MPI_Comm_split_type(communicators_->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                      &communicators_->node);
  MPI_Comm_rank(communicators_->all, &rank_);
  MPI_Comm_size(communicators_->all, &count_);
  if (count_ > 1)
    communicators_->heartbeat.emplace(timeout_seconds, std::bind_front(&Ranks::abort, this));
}

MpiRanks::~MpiRanks() {
  communicators_->heartbeat.reset();
  MPI_Comm_free(&communicators_->node);
  MPI_Comm_free(&communicators_->all);
  if (started_mpi_) MPI_Finalize();
}

std::vector<MpiRanks::State> MpiRanks::exchange(State mine) {
  std::vector<State> states(count_);
  complete([&](MPI_Request* request) {
    MPI_Iallgather(&mine, sizeof mine, MPI_BYTE, states.data(), sizeof mine, MPI_BYTE,
                   communicators_->all, request);
  });
  return states;
}

void MpiRanks::end_all_ranks() const { MPI_Abort(communicators_->all, 1); }

void MpiRanks::sum(std::span<Index> values) {
  complete([&](MPI_Request* request) {
    MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T,
                   MPI_SUM, communicators_->all, request);
  });
}

void MpiRanks::broadcast(Bytes bytes, int root) {
  while (!bytes.empty()) {
    const std::size_t step = std::min<std::size_t>(bytes.size(), 1U << 30);  // Counts are ints.
    complete([&](MPI_Request* request) {
      MPI_Ibcast(bytes.data(), static_cast<int>(step), MPI_BYTE, root, communicators_->all,
                 request);
    });
    bytes = bytes.subspan(step);
  }
}

Index MpiRanks::ask_first(Index question) {
  const std::lock_guard lock(communicators_->asking);
  Index answer = 0;
  MPI_Send(&question, 1, MPI_INT64_T, 0, 0, communicators_->all);
  complete([&](MPI_Request* request) {
    MPI_Irecv(&answer, 1, MPI_INT64_T, 0, 0, communicators_->all, request);
  });
  return answer;
}

void MpiRanks::answer_others(const std::function<Index(int, Index)>& answer) {
  for (;;) {
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, communicators_->all, &has_come, &status);
    if (has_come == 0) return;
    Index number = 0;
    MPI_Recv(&number, 1, MPI_INT64_T, status.MPI_SOURCE, 0, communicators_->all, MPI_STATUS_IGNORE);
    number = answer(status.MPI_SOURCE, number);
    MPI_Send(&number, 1, MPI_INT64_T, status.MPI_SOURCE, 0, communicators_->all);
  }
}

std::vector<std::byte> MpiRanks::gather_bytes_on_node(ConstBytes mine) {
  int on_node = 0;
  MPI_Comm_size(communicators_->node, &on_node);
  const auto size = static_cast<int>(mine.size());
  std::vector<std::byte> all(on_node * mine.size());
  complete([&](MPI_Request* request) {
    MPI_Iallgather(mine.data(), size, MPI_BYTE, all.data(), size, MPI_BYTE, communicators_->node,
                   request);
  });
  return all;
}

std::vector<std::byte> MpiRanks::concatenate_bytes(ConstBytes mine) {
  std::vector<Index> sizes(count_);
  sizes[rank_] = std::ssize(mine);
  sum(sizes);
  std::vector<int> counts;
  std::vector<int> offsets;
  Index total = 0;
  for (const Index size : sizes) {
    offsets.push_back(static_cast<int>(total));
    counts.push_back(static_cast<int>(size));
    total += size;
  }
  if (total > INT32_MAX) throw Error("there are too many tiles to coordinate; choose larger tiles");
  std::vector<std::byte> all(total);
  complete([&](MPI_Request* request) {
    MPI_Iallgatherv(mine.data(), counts[rank_], MPI_BYTE, all.data(), counts.data(), offsets.data(),
                    MPI_BYTE, communicators_->all, request);
  });
  return all;
}

}  // namespace detail
}  // namespace tilewave
