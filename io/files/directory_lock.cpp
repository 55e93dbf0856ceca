#include "tilewave/io/files/directory_lock.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "tilewave/io/files/file_stamp.hpp"

namespace tilewave {

DirectoryLock::DirectoryLock(const std::filesystem::path& directory) {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const std::filesystem::path path = directory / ".tilewave-lock";
  std::optional<FileStamp> holder;
  for (Clock::time_point since; mkdir(path.c_str(), 0777) != 0; std::this_thread::sleep_for(10ms)) {
    // Where nothing can be written, the work itself will say so.
    if (errno != EEXIST) return;
    if (const FileStamp now(path); now != holder) {
      holder = now;
      since = Clock::now();
    } else if (Clock::now() - since > 30s && rmdir(path.c_str()) != 0 && errno != ENOENT) {
      return;
    }
  }
  folder_.emplace(path);
}

}  // namespace tilewave
