#include "tilewave/schedulers/balance/small_jobs.hpp"

#include <future>
#include <thread>

#include "tilewave/schedulers/balance/job_queue.hpp"

namespace tilewave::detail {
namespace {

using Clock = std::chrono::steady_clock;
using Job = std::function<std::string(Index)>;

/// What a thread says in place of the job that it has ended.
constexpr Index failed = -2;

class JobRanks final : public Ranks {
 public:
  explicit JobRanks(bool is_only_job) : is_only_job_(is_only_job) {}
  bool has_all_workers() const override { return is_only_job_; }

 private:
  bool is_only_job_;
};

/// The queue, as the threads of any rank see it. Only that of the first rank is used.
class SharedQueue {
 public:
  SharedQueue(Ranks& ranks, JobQueue queue) : ranks_(ranks), queue_(std::move(queue)) {}

  Index next(Index ended) {
    return ranks_.rank() == 0 ? answer(0, ended) : ranks_.ask_first(ended);
  }

  /// On the first rank, it returns once no thread of any rank will ask again.
  void serve() {
    while (ranks_.rank() == 0 && ranks_.count() > 1 && !is_over()) {
      ranks_.answer_others(std::bind_front(&SharedQueue::answer, this));
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
  }

 private:
  Index answer(int rank, Index ended) {
    const std::lock_guard lock(mutex_);
    if (ended == failed) queue_.close();
    return queue_.next(rank, std::max(ended, JobQueue::none),
                       std::chrono::duration<double>(Clock::now() - start_).count());
  }

  bool is_over() {
    const std::lock_guard lock(mutex_);
    return queue_.is_over();
  }

  Ranks& ranks_;
  JobQueue queue_;
  std::mutex mutex_;
  Clock::time_point start_ = Clock::now();
};

void take_jobs(SharedQueue& queue, bool is_only_thread, const Job& job,
               std::vector<std::string>& texts) {
  JobRanks lone(is_only_thread);
  const Engine::WithRanks alone(lone);
  try {
    for (Index index = JobQueue::none; (index = queue.next(index)) != JobQueue::none;)
      texts[index] = job(index);
  } catch (...) {
    queue.next(failed);
    throw;
  }
}

/// Each text is empty on all ranks but one.
void exchange(std::vector<std::string>& texts, Ranks& ranks) {
  std::vector<std::array<Index, 2>> places;
  std::vector<char> own;
  for (Index index = 0; index < std::ssize(texts); ++index) {
    if (texts[index].empty()) continue;
    places.push_back({index, std::ssize(texts[index])});
    own.insert(own.end(), texts[index].begin(), texts[index].end());
  }
  const std::vector<char> all = ranks.concatenate(own);
  auto start = all.begin();
  for (const auto [index, size] : ranks.concatenate(places)) {
    texts[index].assign(start, start + size);
    start += size;
  }
}

}  // namespace

std::vector<std::string> share_out(Engine& engine, const std::vector<double>& speeds,
                                   const std::vector<double>& costs, int at_once, const Job& job) {
  Ranks& ranks = engine.ranks();
  if (ranks.is_alone()) throw UsageError("share_out: a job cannot share out jobs of its own");
  if (at_once < 1) throw UsageError("share_out: at least one job must run at once");
  std::vector<std::string> texts(costs.size());
  if (costs.empty()) return texts;
  ranks.announce(std::as_writable_bytes(std::span(&at_once, 1)));
  SharedQueue queue(ranks, JobQueue(costs, speeds, at_once));
  Spill::forget_loss();
  ranks.together([&] {
    std::vector<std::future<void>> threads(at_once);
    for (auto& thread : threads)
      thread = std::async(std::launch::async, [&] { take_jobs(queue, at_once == 1, job, texts); });
    queue.serve();
    for (auto& thread : threads) thread.get();
  });
  exchange(texts, ranks);
  return texts;
}

}  // namespace tilewave::detail
