#include "tilewave/core/runtime/bus_calibration.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::array endings{".affinity", ".latency", ".bandwidth", ".config"};

/// Where StarPU will keep its calibration. It aborts if it cannot, as with the read-only home of a
/// container, so it is then sent elsewhere.
fs::path choose_directory() {
  if (const char* chosen = std::getenv("STARPU_PERF_MODEL_DIR")) return chosen;
  for (const std::string name : {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"}) {
    const char* home = std::getenv(name.c_str());
    if (home == nullptr) continue;
    if (name != "STARPU_HOME" && access(home, W_OK) != 0) break;
    return fs::path(home) / ".starpu/sampling";
  }
  std::error_code ignored;
  fs::path fallback = fs::temp_directory_path(ignored) / fmt::format("tilewave-{}", getuid());
  setenv("STARPU_PERF_MODEL_DIR", fallback.c_str(), 1);
  return fallback;
}

/// As StarPU names its files.
std::string machine_name() {
  const char* forced = std::getenv("STARPU_HOSTNAME");
  if (forced != nullptr && *forced != '\0') return forced;
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  const std::string full = name.data();
  return full.substr(0, full.find('.'));
}

bool ends_a_line(const std::string& path) {
  return std::ifstream(path).seekg(-1, std::ios::end).get() == '\n';
}

}  // namespace

BusCalibrationGuard::BusCalibrationGuard() {
  const fs::path directory = choose_directory() / "bus";
  std::error_code ignored;
  fs::create_directories(directory, ignored);
  const std::string stem = directory / machine_name();
  // On a file system without locks, the start goes ahead unguarded.
  lock_ = open((stem + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  const bool is_locked = flock(lock_, LOCK_EX) == 0;
  if (std::ranges::all_of(endings, [&](const char* end) { return ends_a_line(stem + end); })) {
    flock(lock_, LOCK_UN);
  } else if (is_locked) {
    for (const char* ending : endings) fs::remove(stem + ending, ignored);
  }
}

BusCalibrationGuard::~BusCalibrationGuard() {
  if (lock_ >= 0) close(lock_);
}

}  // namespace tilewave::detail
