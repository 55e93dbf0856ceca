#include "tilewave/core/runtime/heartbeat.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <array>
#include <thread>

namespace tilewave::detail {
namespace {

using namespace std::chrono_literals;

class Ring {
 public:
  Ring() {
    int rank = 0;
    int count = 0;
    int length = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &ring_);
    MPI_Comm_rank(ring_, &rank);
    MPI_Comm_size(ring_, &count);
    next_ = (rank + 1) % count;
    previous_ = (rank + count - 1) % count;
    MPI_Get_processor_name(host_.data(), &length);
    MPI_Sendrecv_replace(host_.data(), MPI_MAX_PROCESSOR_NAME, MPI_CHAR, next_, 0, previous_, 0,
                         ring_, MPI_STATUS_IGNORE);
  }

  void beat(bool is_last) {
    int is_sent = 0;
    MPI_Test(&sending_, &is_sent, MPI_STATUS_IGNORE);
    has_sent_last_ = is_sent != 0 && sent_is_last_ != 0;
    if (is_sent == 0 || has_sent_last_) return;
    sent_is_last_ = is_last ? 1 : 0;
    MPI_Isend(&sent_is_last_, 1, MPI_INT, next_, 0, ring_, &sending_);
  }

  /// Returns whether the rank before has beaten since the last call, or has ended.
  bool listen() {
    for (bool has_heard = false; heard_last_ == 0; has_heard = true) {
      int has_come = 0;
      MPI_Iprobe(previous_, 0, ring_, &has_come, MPI_STATUS_IGNORE);
      if (has_come == 0) return has_heard;
      MPI_Recv(&heard_last_, 1, MPI_INT, previous_, 0, ring_, MPI_STATUS_IGNORE);
    }
    return true;
  }

  bool is_over() const { return has_sent_last_ && heard_last_ != 0; }
  void close() { MPI_Comm_free(&ring_); }
  std::string previous() const { return fmt::format("rank {} on {}", previous_, host_.data()); }

 private:
  MPI_Comm ring_ = MPI_COMM_NULL;
  MPI_Request sending_ = MPI_REQUEST_NULL;
  std::array<char, MPI_MAX_PROCESSOR_NAME> host_{};
  int next_ = 0;
  int previous_ = 0;
  int sent_is_last_ = 0;
  int heard_last_ = 0;
  bool has_sent_last_ = false;
};

}  // namespace

Heartbeat::Heartbeat(double seconds, std::function<void(const std::string&)> give_up) {
  thread_ = std::async(std::launch::async, [ring = Ring(), stop = stop_.get_future(), seconds,
                                            give_up = std::move(give_up)]() mutable {
    // Counted in pauses, not by the clock, so that a job which is suspended as a whole goes on.
    std::chrono::duration<double> silence{};
    while (!ring.is_over()) {
      const bool is_ending = stop.wait_for(100ms) == std::future_status::ready;
      if (is_ending) std::this_thread::sleep_for(1ms);
      ring.beat(is_ending);
      silence += is_ending ? 1ms : 100ms;
      if (ring.listen()) silence = {};
      if (seconds > 0 && silence.count() > seconds) {
        give_up(fmt::format("{} has not answered for {} s; check that host and its network",
                            ring.previous(), seconds));
      }
    }
    ring.close();
  });
}

}  // namespace tilewave::detail
