// Shared memory is thread-local, so each block that is under way needs a host thread of its own.
// These take turns, which keeps a launch reproducible.

#include "emulator/grid.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <thread>
#include <vector>

#include "emulator/block.hpp"
#include "emulator/support.hpp"

namespace emulator {
namespace {

uint3 coordinates(std::size_t index, dim3 size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

class Multiprocessors {
 public:
  Multiprocessors() = default;
  Multiprocessors(const Multiprocessors&) = delete;
  Multiprocessors& operator=(const Multiprocessors&) = delete;
  ~Multiprocessors() {
    pass_turn(shutting_down);
    for (std::thread& helper : helpers_) helper.join();
  }

  /// The caller is multiprocessor 0.
  void run(dim3 blocks, dim3 threads, const std::function<void()>& kernel) {
    blocks_ = blocks;
    threads_ = threads;
    kernel_ = &kernel;
    unstarted_.resize(std::size_t{blocks.x} * blocks.y * blocks.z);
    std::iota(unstarted_.begin(), unstarted_.end(), 0);
    work(0);
    for (int other = 1; other < multiprocessors; ++other) {
      while (is_busy_.at(other)) hand_over(0, other);
    }
  }

 private:
  static constexpr int shutting_down = -1;

  void work(int self) {
    is_busy_.at(self) = true;
    gridDim = blocks_;
    blockDim = threads_;
    const GiveWay give_way = [&](bool is_idle) {
      idle_turns_ = is_idle ? idle_turns_ + 1 : 0;
      if (idle_turns_ > 20000) fault("the blocks of a kernel wait for each other for ever");
      const int other = (self + 1 + random_below(multiprocessors - 1)) % multiprocessors;
      if (is_busy_.at(other) || !unstarted_.empty()) hand_over(self, other);
    };
    while (!unstarted_.empty()) {
      std::swap(unstarted_[random_below(unstarted_.size())], unstarted_.back());
      blockIdx = coordinates(unstarted_.back(), blocks_);
      unstarted_.pop_back();
      run_block(*kernel_, give_way);
    }
    is_busy_.at(self) = false;
  }

  void help(int self) {
    while (await_turn(self)) {
      work(self);
      pass_turn(0);
    }
  }

  void hand_over(int self, int other) {
    while (std::ssize(helpers_) < other) {
      helpers_.emplace_back(&Multiprocessors::help, this, std::ssize(helpers_) + 1);
    }
    pass_turn(other);
    await_turn(self);
  }

  void pass_turn(int to) {
    const std::lock_guard lock(mutex_);
    turn_ = to;
    turn_changed_.notify_all();
  }

  bool await_turn(int self) {
    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ == self || turn_ == shutting_down; });
    return turn_ == self;
  }

  dim3 blocks_;
  dim3 threads_;
  const std::function<void()>* kernel_ = nullptr;
  std::vector<std::size_t> unstarted_;
  std::array<bool, multiprocessors> is_busy_{};
  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  int turn_ = 0;
  int idle_turns_ = 0;
};

}  // namespace

void run_grid(dim3 blocks, dim3 threads, const std::function<void()>& kernel) {
  static thread_local Multiprocessors gpu;
  gpu.run(blocks, threads, kernel);
}

}  // namespace emulator
