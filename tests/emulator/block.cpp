#include "emulator/block.hpp"

#include <boost/context/fiber.hpp>
#include <cstring>
#include <deque>
#include <utility>
#include <vector>

#include "emulator/support.hpp"

constinit thread_local uint3 threadIdx{};
constinit thread_local uint3 blockIdx{};
constinit thread_local uint3 blockDim{};
constinit thread_local uint3 gridDim{};

namespace emulator {
namespace {

namespace context = boost::context;

constexpr unsigned warp_size = 32;

template <class T>
T take_any(std::vector<T>& items) {
  std::swap(items[random_below(items.size())], items.back());
  const T item = items.back();
  items.pop_back();
  return item;
}

class Scheduler {
 public:
  void run(const std::function<void()>& kernel, const GiveWay& give_way) {
    kernel_ = &kernel;
    has_fenced_ = false;
    has_moved_on_ = true;
    for (unsigned z = 0; z < blockDim.z; ++z) {
      for (unsigned y = 0; y < blockDim.y; ++y) {
        for (unsigned x = 0; x < blockDim.x; ++x) unstarted_.push_back({x, y, z});
      }
    }
    run_to_barrier(give_way);
    while (!waiting_.empty()) {
      if (waiting_.size() < std::size_t{blockDim.x} * blockDim.y * blockDim.z) {
        fault(std::string("some threads never come to a barrier in ") + barrier_.file);
      }
      has_moved_on_ = true;
      outcome_ = std::exchange(votes_, false);
      // One warp lags behind the rest, and behind other blocks.
      const unsigned lagging = random_below(2 * blockDim.x) / warp_size;
      for (Fiber* fiber : waiting_) {
        (fiber->thread.x / warp_size == lagging ? lagging_ : runnable_).push_back(fiber);
      }
      waiting_.clear();
      run_to_barrier(give_way);
      if (std::exchange(has_published_, false) && !lagging_.empty()) {
        for (int turn = 0; turn < 20; ++turn) give_way(false);
      }
      runnable_.swap(lagging_);
      run_to_barrier(give_way);
    }
  }

  bool barrier(SourceLine where, bool vote) {
    if (!waiting_.empty() && where.line != barrier_.line) {
      fault(std::string("threads wait at different barriers: ") + where.file + ':' +
            std::to_string(where.line) + " and line " + std::to_string(barrier_.line));
    }
    barrier_ = where;
    votes_ |= vote;
    suspend(waiting_);
    return outcome_;
  }

  void pause(Pause kind) {
    has_fenced_ |= kind == Pause::fence;
    has_published_ |= has_fenced_ && kind == Pause::atomic;
    if (kind == Pause::sleep) {
      runnable_.insert(runnable_.end(), lagging_.begin(), lagging_.end());
      lagging_.clear();
    }
    gives_way_ =
        kind == Pause::sleep || (has_fenced_ && random_below(kind == Pause::fence ? 64 : 8) == 0);
    if (gives_way_ || random_below(2) == 0) suspend(runnable_);
  }

 private:
  /// It runs one thread after another for as long as none has to wait.
  struct Fiber {
    context::fiber suspended;
    uint3 thread;
  };

  void run_to_barrier(const GiveWay& give_way) {
    while (!unstarted_.empty() || !runnable_.empty()) {
      const bool starts = random_below(unstarted_.size() + runnable_.size()) < unstarted_.size();
      resume(starts ? idle_fiber() : take_any(runnable_));
      if (std::exchange(gives_way_, false)) give_way(!std::exchange(has_moved_on_, false));
    }
  }

  Fiber* idle_fiber() {
    if (!idle_.empty()) {
      Fiber* fiber = idle_.back();
      idle_.pop_back();
      return fiber;
    }
    constexpr std::size_t stack_bytes = 64 << 10;
    Fiber& fiber = fibers_.emplace_back();
    fiber.suspended = {std::allocator_arg, context::fixedsize_stack(stack_bytes),
                       [this](context::fiber&& scheduler) -> context::fiber {
                         scheduler_ = std::move(scheduler);
                         for (;; suspend(idle_)) {
                           while (!unstarted_.empty()) {
                             threadIdx = running_->thread = take_any(unstarted_);
                             (*kernel_)();
                           }
                         }
                       }};
    return &fiber;
  }

  void resume(Fiber* fiber) {
    running_ = fiber;
    threadIdx = fiber->thread;
    fiber->suspended = std::move(fiber->suspended).resume();
  }

  void suspend(std::vector<Fiber*>& list) {
    list.push_back(running_);
    scheduler_ = std::move(scheduler_).resume();
  }

  const std::function<void()>* kernel_ = nullptr;
  context::fiber scheduler_;
  std::vector<uint3> unstarted_;
  std::vector<Fiber*> idle_;
  std::vector<Fiber*> runnable_;
  std::vector<Fiber*> lagging_;
  std::vector<Fiber*> waiting_;
  std::deque<Fiber> fibers_;
  Fiber* running_ = nullptr;
  SourceLine barrier_{};
  bool votes_ = false;
  bool outcome_ = false;
  bool has_fenced_ = false;
  bool has_published_ = false;
  bool has_moved_on_ = false;
  bool gives_way_ = false;
};

thread_local Scheduler scheduler;

}  // namespace

bool barrier(SourceLine where, bool vote) { return scheduler.barrier(where, vote); }

void plain_barrier(SourceLine where) {
  static const char* const skipped = std::getenv("TILEWAVE_EMULATOR_SKIP_BARRIER");
  if (skipped != nullptr) {
    static const std::string name(skipped, std::strcspn(skipped, ":"));
    static const int line = std::stoi(std::strchr(skipped, ':') + 1);
    if (where.line == line && std::string_view(where.file).ends_with(name)) return;
  }
  scheduler.barrier(where, false);
}

void pause(Pause kind) { scheduler.pause(kind); }

void run_block(const std::function<void()>& kernel, const GiveWay& give_way) {
  scheduler.run(kernel, give_way);
}

}  // namespace emulator
