#include "tilewave/core/runtime/task_queue.hpp"

#include <atomic>
#include <numeric>
#include <thread>

#include "core/engine_test.hpp"

namespace tilewave::detail {
namespace {

class Queue : public WithEngine {
 protected:
  static constexpr QueueLimits limits{.batch_tasks = 8,
                                      .batch_bytes = budget / 8,
                                      .largest_shared_task = budget / 4,
                                      .largest_task = budget * 3 / 4};

  static int rank_for(Index number) { return static_cast<int>(number % engine->ranks().count()); }

  TaskQueue queue{*engine, limits};
};

/// From one byte to about a megabyte, and no multiple of eight as a rule.
std::vector<std::uint8_t> pattern(Index number) {
  std::vector<std::uint8_t> bytes(1 + (number % 5 == 0 ? number / 5 : number * 104729 % 1'000'003));
  std::iota(bytes.begin(), bytes.end(), number);
  return bytes;
}

TEST_F(Queue, VariableSizeDataSurviveTheDiskAndOtherRanks) {
  const Index count = Index{60} * engine->ranks().count();
  const Index written_before = Spill::bytes_written();
  const DatumSeries series = queue.new_series(count);
  std::vector<DatumPtr> data;
  for (Index number = 0; number < count; ++number) {
    Task task("write", rank_for(number));
    data.push_back(series.make(number, task.rank));
    task.body = [number, output = task.write(data.back())](TaskContext& context) {
      const std::vector<std::uint8_t> bytes = pattern(number);
      std::copy(bytes.begin(), bytes.end(),
                reinterpret_cast<std::uint8_t*>(context.resize(output, std::ssize(bytes)).data()));
    };
    queue.submit(std::move(task));
  }
  queue.barrier();
  EXPECT_GT(Spill::bytes_written() - written_before, budget);

  // Twice, so that what another rank has received is spilled and fetched again too.
  std::vector<Index> intact(2 * count);
  for (Index turn = 0; turn < 2 * count; ++turn) {
    const Index number = turn % count;
    Task task("compare", rank_for(number + 1));
    task.body = [number, &same = intact[turn],
                 input = task.read(data[number])](TaskContext& context) {
      const std::vector<std::uint8_t> expected = pattern(number);
      const ConstBytes bytes = context.bytes(input);
      same = std::equal(bytes.begin(), bytes.end(), expected.begin(), expected.end(),
                        [](std::byte a, std::uint8_t b) { return a == std::byte{b}; })
                 ? 1
                 : 0;
    };
    queue.submit(std::move(task));
  }
  queue.barrier();
  queue.ranks().sum(intact);
  EXPECT_THAT(intact, testing::Each(1));
}

TEST_F(Queue, AtMostTwoBatchesAreInFlight) {
  std::atomic<Index> finished = 0;
  Index submitted = 0;
  Index most_in_flight = 0;
  for (Index number = 0; number < 300; ++number) {
    Task task("count", rank_for(number));
    submitted += task.rank == queue.ranks().rank() ? 1 : 0;
    task.body = [&finished](TaskContext&) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      ++finished;
    };
    queue.submit(std::move(task));
    most_in_flight = std::max(most_in_flight, submitted - finished);
  }
  queue.barrier();
  EXPECT_EQ(finished, submitted);
  EXPECT_LE(most_in_flight, 2 * limits.batch_tasks);
}

TEST_F(Queue, AFailureStopsAllRanksAtTheSameTask) {
  constexpr Index count = 2000;
  const DatumSeries series = queue.new_series(count);
  std::vector<Index> stopped_at(queue.ranks().count());
  Index& number = stopped_at[queue.ranks().rank()];
  try {
    for (DatumPtr previous; number < count; ++number) {
      Task task("relay", rank_for(number));
      const Input input = task.read(previous);
      previous = series.make(number, task.rank);
      task.body = [fails = number == 31, input,
                   output = task.write(previous)](TaskContext& context) {
        if (fails) throw Error("broken");
        EXPECT_TRUE(input == Input::none || context.bytes(input).size() == 100);
        context.resize(output, 100);
      };
      queue.submit(std::move(task));
    }
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "broken");
  }
  queue.ranks().sum(stopped_at);
  EXPECT_THAT(stopped_at, testing::Each(stopped_at[0]));
  EXPECT_LT(stopped_at[0], 150);
}

TEST_F(Queue, LargeTasksFinishAndImpossibleOnesAreRefused) {
  const DatumSeries series = queue.new_series(1000);
  Index next = 0;
  std::vector<Index> finished(1);
  const auto submit_task_of = [&](Index mebibytes) {
    Task task("large", 0);
    for (Index part = 0; part < mebibytes; ++part) task.write(series.make(next++, 0, 1 << 20));
    task.body = [&finished](TaskContext&) { ++finished[0]; };
    queue.submit(std::move(task));
  };
  for (int count = 0; count < 20; ++count) submit_task_of(6);
  queue.ranks().sum(finished);
  EXPECT_EQ(finished[0], 20);
  EXPECT_THAT([&] { submit_task_of(9); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("needs 9 MiB")));
}

TEST_F(Queue, ADatumThatHasCrossedRanksCannotChange) {
  if (queue.ranks().count() == 1) GTEST_SKIP() << "needs several ranks";
  const DatumPtr datum = queue.new_series(1).make(0, 0, 8);
  const auto submit = [&](int rank, Task::Access access) {
    Task task("touch", rank);
    task.operands = {{datum, access}};
    task.body = [](TaskContext&) {};
    queue.submit(std::move(task));
  };
  submit(0, Task::Access::write);
  submit(0, Task::Access::update);
  submit(1, Task::Access::read);
  EXPECT_THROW(submit(0, Task::Access::update), InternalError);
}

}  // namespace
}  // namespace tilewave::detail
