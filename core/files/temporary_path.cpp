#include "tilewave/core/files/temporary_path.hpp"

#include <csignal>
#include <mutex>
#include <set>
#include <thread>

#include "tilewave/core/runtime/options.hpp"

namespace tilewave {
namespace {

std::mutex paths_mutex;
std::multiset<std::filesystem::path> paths;

[[noreturn]] void wait_for_interruption(sigset_t signals) {
  int signal = SIGTERM;
  sigwait(&signals, &signal);
  const std::lock_guard lock(paths_mutex);
  // Workers would trip over their missing files, so this is followed by the end at once.
  std::error_code ignored;
  for (const std::filesystem::path& path : paths) std::filesystem::remove_all(path, ignored);
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);
}

}  // namespace

void clean_up_when_interrupted() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(wait_for_interruption, signals).detach();
}

TemporaryPath::TemporaryPath(std::filesystem::path path) : path_(std::move(path)) {
  const std::lock_guard lock(paths_mutex);
  paths.insert(path_);
}

TemporaryPath::~TemporaryPath() {
  const std::lock_guard lock(paths_mutex);
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  paths.erase(paths.find(path_));
}

}  // namespace tilewave
