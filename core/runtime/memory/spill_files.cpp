#include "tilewave/core/runtime/memory/spill_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/icl/interval_set.hpp>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

namespace tilewave::detail {
namespace {

using Interval = boost::icl::interval<Index>;

constexpr Index page = 4096;
constexpr Index bytes_under_way = 64 << 20;

std::error_code last_error() { return {errno, std::generic_category()}; }

template <class Span, class Call>
std::error_code transfer(Call call, int descriptor, Index position, Span bytes) {
  while (!bytes.empty()) {
    const ssize_t count = call(descriptor, bytes.data(), bytes.size(), position);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return last_error();
    if (count == 0) return std::make_error_code(std::errc::io_error);
    bytes = bytes.subspan(count);
    position += count;
  }
  return {};
}

}  // namespace

struct SpillFiles::File {
  File(const std::filesystem::path& directory, Index size) : gaps(Interval::right_open(0, size)) {
    std::string path = directory / "tiles-XXXXXX";
    descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) {
      failure = last_error();
      return;
    }
    unlink(path.c_str());
    // What lies next in the file need not be what is needed next.
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_RANDOM);
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  /// A disk can take a second to free a gigabyte, and no worker should wait for that.
  ~File() { std::thread(close, descriptor).detach(); }

  std::optional<Index> take(Index size) {
    const auto gap = std::find_if(gaps.begin(), gaps.end(), [size](const auto& found) {
      return found.upper() - found.lower() >= size;
    });
    if (gap == gaps.end()) return std::nullopt;
    const Index start = gap->lower();
    gaps -= Interval::right_open(start, start + size);
    ++extents;
    return start;
  }

  boost::icl::interval_set<Index> gaps;
  Index extents = 0;
  int descriptor = -1;
  std::error_code failure;
};

SpillFiles::SpillFiles(std::filesystem::path directory, Index file_bytes)
    : directory_(std::move(directory)), file_bytes_(file_bytes) {}

SpillFiles::~SpillFiles() = default;

SpillFiles::Extent SpillFiles::allocate(Index size) {
  size = round_up(std::max<Index>(size, 1), page);
  const std::lock_guard lock(mutex_);
  for (auto file = files_.begin();; ++file) {
    if (file == files_.end()) file = files_.emplace(file, directory_, std::max(size, file_bytes_));
    if (const auto start = file->take(size)) {
      return by_age_.insert(by_age_.end(), {&*file, *start, size});
    }
  }
}

void SpillFiles::release(Extent extent) {
  const std::lock_guard lock(mutex_);
  extent->file->gaps += Interval::right_open(extent->start, extent->start + extent->size);
  if (--extent->file->extents == 0) {
    files_.remove_if([](const File& file) { return file.extents == 0; });
  }
  by_age_.erase(extent);
}

std::error_code SpillFiles::write(Extent extent, Index offset, ConstBytes bytes) {
  const File& file = *extent->file;
  if (file.failure) return file.failure;
  const std::error_code error = transfer(pwrite, file.descriptor, extent->start + offset, bytes);
  // Left to itself, Linux gathers gigabytes, and then stops all writers until they are on the disk.
  sync_file_range(file.descriptor, extent->start, extent->size, SYNC_FILE_RANGE_WRITE);
  uncache_older_writes(*extent);
  return error;
}

std::error_code SpillFiles::read(Extent extent, Index offset, Bytes bytes) {
  fetch_those_after(extent);
  const std::error_code error =
      transfer(pread, extent->file->descriptor, extent->start + offset, bytes);
  range_of(*extent).advise(POSIX_FADV_DONTNEED);
  return error;
}

SpillFiles::Range SpillFiles::range_of(const Place& place) {
  return {place.file->descriptor, place.start, place.size};
}

void SpillFiles::Range::advise(int advice) const {
  // Linux cuts a request to read ahead short at the disk's own size for that.
  const Index step = advice == POSIX_FADV_WILLNEED ? 128 << 10 : size;
  for (Index at = 0; at < size; at += step) {
    posix_fadvise(descriptor, start + at, std::min(step, size - at), advice);
  }
}

/// They have reached the disk by now. Left in Linux's cache, they would only drive out the slide.
void SpillFiles::uncache_older_writes(const Place& newest) {
  std::unique_lock lock(mutex_);
  cached_writes_.push_back(range_of(newest));
  cached_bytes_ += newest.size;
  while (cached_bytes_ > 4 * bytes_under_way) {
    const Range oldest = cached_writes_.front();
    cached_writes_.pop_front();
    cached_bytes_ -= oldest.size;
    lock.unlock();
    oldest.advise(POSIX_FADV_DONTNEED);
    lock.lock();
  }
}

/// Each pass over the slide takes its tiles in one order, so they come back much as they went.
void SpillFiles::fetch_those_after(Extent extent) {
  constexpr int most_extents = 256;
  std::vector<Range> wanted;
  {
    const std::lock_guard lock(mutex_);
    extent->is_fetched = false;
    Index bytes = 0;
    for (int count = 0; count < most_extents && bytes < bytes_under_way; ++count) {
      if (++extent == by_age_.end()) break;
      bytes += extent->size;
      if (!std::exchange(extent->is_fetched, true)) wanted.push_back(range_of(*extent));
    }
  }
  for (const Range& range : wanted) range.advise(POSIX_FADV_WILLNEED);
}

}  // namespace tilewave::detail
