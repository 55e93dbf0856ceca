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

#include "tilewave/core/error.hpp"
#include "tilewave/core/files/writable.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::array endings{".affinity", ".latency", ".bandwidth", ".config"};

/// Empty if there is no home.
fs::path usual_directory() {
  if (const char* chosen = std::getenv("STARPU_PERF_MODEL_DIR")) return chosen;
  for (const char* name : {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"}) {
    if (const char* home = std::getenv(name)) return fs::path(home) / ".starpu/sampling";
  }
  return {};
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

fs::path choose_calibration_directory() {
  if (fs::path usual = usual_directory(); !usual.empty() && has_room(usual / "bus")) return usual;
  fs::path other = temporary_directory() / fmt::format("tilewave-{}", getuid());
  if (!has_room(other / "bus"))
    throw Error(
        other.string() +
        ": StarPU's files cannot be written; set STARPU_PERF_MODEL_DIR to a directory with room");
  setenv("STARPU_PERF_MODEL_DIR", other.c_str(), 1);
  return other;
}

BusCalibrationGuard::BusCalibrationGuard(const fs::path& directory, std::string hardware)
    : hardware_(std::move(hardware)) {
  const std::string stem = directory / "bus" / machine_name();
  const auto are_whole = [&] {
    return std::ranges::all_of(endings, [&](const char* end) { return ends_a_line(stem + end); });
  };
  // On a file system without locks, the start goes ahead unguarded.
  lock_ = open((stem + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (flock(lock_, LOCK_SH) != 0) return;
  std::string noted;
  std::getline(std::ifstream(stem + ".hardware"), noted);
  if ((noted == hardware_ && are_whole()) || flock(lock_, LOCK_EX) != 0) return;
  std::error_code ignored;
  note_ = stem + ".hardware";
  fs::remove(note_, ignored);
  if (are_whole()) return;
  for (const char* ending : endings) fs::remove(stem + ending, ignored);
}

BusCalibrationGuard::~BusCalibrationGuard() {
  if (!note_.empty()) std::ofstream(note_) << hardware_ << '\n';
  if (lock_ >= 0) close(lock_);
}

}  // namespace tilewave::detail
