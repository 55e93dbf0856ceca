#include "tilewave/core/files/leftovers.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <ctime>
#include <mutex>
#include <random>
#include <set>

namespace tilewave {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = ".tilewave-";

/// Stands for where this process's id has its meaning: containers may share a host's name.
std::string machine_prefix() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::error_code ignored;
  const std::string place = host.data() + fs::read_symlink("/proc/self/ns/pid", ignored).string();
  return fmt::format("{}{:016x}-", prefix, std::hash<std::string>{}(place));
}

bool is_abandoned(const fs::path& path, const std::string& own_prefix) {
  constexpr std::time_t week = 604'800;
  const std::string name = path.filename();
  const bool is_temporary =
      name.starts_with(prefix) && (name.ends_with(".partial") || name.ends_with(".scratch"));
  struct stat status {};
  if (!is_temporary || lstat(path.c_str(), &status) != 0 || status.st_uid != geteuid())
    return false;
  if (!name.starts_with(own_prefix)) return std::time(nullptr) - status.st_ctime > week;
  pid_t process = 0;
  std::from_chars(name.data() + own_prefix.size(), name.data() + name.size(), process);
  return process > 0 && kill(process, 0) != 0 && errno == ESRCH;
}

void clear_once(const fs::path& directory, const std::string& own_prefix) {
  static std::mutex mutex;
  static std::set<fs::path> cleared;
  const std::lock_guard lock(mutex);
  if (!cleared.insert(directory).second) return;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    std::error_code ignored;
    if (is_abandoned(entry->path(), own_prefix)) fs::remove_all(entry->path(), ignored);
  }
}

}  // namespace

fs::path temporary_name_in(const fs::path& directory, const std::string& extension) {
  static const std::string own_prefix = machine_prefix();
  clear_once(directory.empty() ? "." : directory, own_prefix);
  std::random_device random;
  return directory /
         fmt::format("{}{}-{:08x}{:08x}{}", own_prefix, getpid(), random(), random(), extension);
}

}  // namespace tilewave
