#include "tilewave/core/runtime/memory/spill_files.hpp"

#include <gtest/gtest.h>

#include <random>

namespace tilewave::detail {
namespace {

struct Stored {
  SpillFiles::Extent extent;
  std::vector<std::byte> bytes;
};

TEST(SpillFiles, GivesBackWhatWasWrittenWhileOthersComeAndGo) {
  constexpr Index file_bytes = 50'000;
  SpillFiles space(testing::TempDir(), file_bytes);
  std::mt19937 random(1);
  std::vector<Stored> all;
  for (int step = 0; step < 2000; ++step) {
    if (all.empty() || random() % 100 < (step < 1000 ? 60 : 40)) {
      // Some are larger than a file.
      std::vector<std::byte> bytes(random() % (step % 10 == 0 ? 2 * file_bytes : 9000));
      std::generate(bytes.begin(), bytes.end(), [&] { return static_cast<std::byte>(random()); });
      all.push_back({space.allocate(std::ssize(bytes)), bytes});
      ASSERT_FALSE(space.write(all.back().extent, 0, bytes));
      continue;
    }
    std::swap(all[random() % all.size()], all.back());
    const Stored& stored = all.back();
    const Index half = std::ssize(stored.bytes) / 2;
    std::vector<std::byte> found(stored.bytes.size());
    ASSERT_FALSE(space.read(stored.extent, half, std::span(found).subspan(half)));
    ASSERT_FALSE(space.read(stored.extent, 0, std::span(found).first(half)));
    ASSERT_EQ(found, stored.bytes);
    space.release(stored.extent);
    all.pop_back();
  }
}

TEST(SpillFiles, SaysWhyItCannotWrite) {
  SpillFiles space(testing::TempDir() + "/absent/directory");
  const std::vector<std::byte> bytes(10);
  EXPECT_EQ(space.write(space.allocate(10), 0, bytes), std::errc::no_such_file_or_directory);
}

}  // namespace
}  // namespace tilewave::detail
