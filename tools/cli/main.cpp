#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <utility>

#include "cli/console.hpp"

namespace tilewave::cli {
namespace {

/// StarPU measures the bus to every GPU that it sees, also to those that it is not to use. The
/// measurements without them go under a name of their own, or each change would redo them.
void hide_unwanted_gpus() {
  const char* count = std::getenv("STARPU_NCUDA");
  if (count == nullptr || count != std::string("0") || access("/dev/nvidiactl", F_OK) != 0) return;
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  std::array<char, 64> host{};
  gethostname(host.data(), host.size() - 1);
  setenv("STARPU_HOSTNAME", fmt::format("no-gpu-{}", host.data()).c_str(), 0);
}

/// A write beyond it then fails like any other, and is cleaned up. Ignoring the signal would not
/// do, since some OpenCL drivers install a handler of their own.
void survive_limit_on_file_size() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void warn_of_start(const RuntimeInfo& info) {
  if (info.most_cpu_workers < info.cores) {
    print_problem(
        fmt::format("warning: this StarPU allows {} workers on the {} cores; build with "
                    "tools/dev, or start more ranks with mpirun",
                    info.most_cpu_workers, info.cores));
  }
  if (std::ssize(info.workers) > std::max(2 * info.cores, info.cores + 7)) {
    print_problem(fmt::format(
        "warning: {} workers share {} core(s), which is slow and takes memory; unset STARPU_NCPU",
        info.workers.size(), info.cores));
  }
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (tasks != nullptr && tasks != std::string("1") && !started_by_launcher()) {
    print_problem(fmt::format(
        "warning: srun has started {} tasks without MPI, so each works alone; give it --mpi=pmix",
        tasks));
  }
}

/// Starts the runtime only when it is needed, so that help and a file's facts come at once.
class Session {
 public:
  ExitStatus run_command_line(int argc, char** argv) {
    try {
      const Request request = parse_arguments(argc, argv);
      return std::visit([&](const auto& command) { return dispatch(command, request.common); },
                        request.command);
    } catch (const UsageError& error) {
      return complain(error, wrong_usage);
    } catch (const std::exception& error) {
      return complain(error, failed);
    }
  }

 private:
  Runtime& runtime(const RuntimeOptions& options = {}) {
    if (!std::exchange(tried_to_start_, true)) runtime_.emplace(options);
    return runtime_.value();
  }

  /// Under a launcher the ranks meet first: one that ended early would get the others killed
  /// before the first has spoken.
  bool speaks() {
    if (started_by_launcher() && !tried_to_start_) runtime();
    return !runtime_ || runtime_->rank() == 0;
  }

  ExitStatus complain(const std::exception& error, ExitStatus status) {
    if (speaks()) print_problem(error.what());
    return status;
  }

  ExitStatus dispatch(const PrintCommand& command, const CommonOptions& /*common*/) {
    if (speaks() && !(std::cout << command.text << std::flush)) {
      throw Error("cannot write to standard output");
    }
    return done;
  }

  ExitStatus dispatch(const InfoCommand& command, const CommonOptions& common) {
    return dispatch(PrintCommand{command.file.empty() ? describe_build(command, runtime())
                                                      : describe_file(command)},
                    common);
  }

  template <class Command>
  ExitStatus dispatch(const Command& command, const CommonOptions& common) {
    runtime(common.runtime);
    if (speaks()) warn_of_start(runtime().info());
    return run(command, common, runtime());
  }

  std::optional<Runtime> runtime_;
  bool tried_to_start_ = false;
};

}  // namespace
}  // namespace tilewave::cli

int main(int argc, char** argv) try {
  tilewave::cli::hide_unwanted_gpus();
  tilewave::cli::survive_limit_on_file_size();
  tilewave::clean_up_when_interrupted();
  return tilewave::cli::Session().run_command_line(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "tilewave: " << error.what() << '\n';
  return tilewave::cli::failed;
}
