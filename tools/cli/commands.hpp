#pragma once

#include <variant>

#include "tilewave/extend.hpp"
#include "tilewave/tilewave.hpp"

/// What a command line asks for, and the function that does each. They return the exit status.
namespace tilewave::cli {

enum ExitStatus : int { done = 0, failed = 1, wrong_usage = 2 };

/// Of every command that runs a workflow.
struct CommonOptions {
  RuntimeOptions runtime;
  RunOptions run;
  ImageOptions images;
  std::filesystem::path report;
  std::filesystem::path dot;
  bool quiet = false;
  bool dry_run = false;
  int ranks = 0;  ///< Of a dry run. 0 for as many as there are.
};

struct NucleiCommand {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  NucleiOptions options;
  bool recursive = false;
};

struct ApplyCommand {
  const Operation* operation = nullptr;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  Arguments arguments;
  std::vector<std::filesystem::path> argument_files;  ///< Those that arguments came from.
  std::optional<double> mpp;
  OpenOptions open;
  ObjectsAs objects = ObjectsAs::automatic;
};

struct LinesCommand {
  ApplyCommand detection;
  /// The operation's further channels, in its order.
  std::array<std::filesystem::path, 3> best_filter;
};

struct RegionsCommand {
  ApplyCommand sweep;
  std::filesystem::path labels;
  std::filesystem::path table;
};

struct CoresCommand {
  std::filesystem::path input;
  std::filesystem::path output;
  std::filesystem::path picture;
  CoreOptions options;
};

struct SynthCommand {
  std::filesystem::path output;
  Size size;
  std::uint64_t seed = 1;
};

struct PartitionCommand {
  std::filesystem::path input;
  std::filesystem::path output;
  std::filesystem::path picture;
  Index parts = 0;
  std::vector<double> speeds;
  NucleiOptions options;
};

struct CalibrateCommand {
  bool reset = false;
  bool show = false;
  std::filesystem::path slide;
  NucleiOptions options;
};

struct InfoCommand {
  std::filesystem::path file;  ///< Empty for the build itself.
  bool json = false;
  OpenOptions open;
};

/// Help, the version, or the list of operations.
struct PrintCommand {
  std::string text;
};

struct Request {
  std::variant<PrintCommand, NucleiCommand, ApplyCommand, LinesCommand, RegionsCommand,
               CoresCommand, SynthCommand, PartitionCommand, CalibrateCommand, InfoCommand>
      command;
  CommonOptions common;
};

/// Throws a `UsageError`.
Request parse_arguments(int argc, char** argv);

ExitStatus run(const NucleiCommand& command, const CommonOptions& common, Runtime& runtime);
ExitStatus run(const ApplyCommand& command, const CommonOptions& common, Runtime& runtime);
ExitStatus run(const LinesCommand& command, const CommonOptions& common, Runtime& runtime);
ExitStatus run(const RegionsCommand& command, const CommonOptions& common, Runtime& runtime);
ExitStatus run(const CoresCommand& command, const CommonOptions& common, Runtime& runtime);
ExitStatus run(const SynthCommand& command, const CommonOptions& common, Runtime& runtime);

ExitStatus run(const PartitionCommand& command, const CommonOptions& common, Runtime& runtime);
ExitStatus run(const CalibrateCommand& command, const CommonOptions& common, Runtime& runtime);

std::string describe_file(const InfoCommand& command);
std::string describe_build(const InfoCommand& command, const Runtime& runtime);

/// The operations whose inputs can all come from image files.
std::vector<const Operation*> applicable_operations();
/// A page of Markdown on every listed operation, from its declaration.
std::string operations_reference();

/// Runs a workflow with the progress, the drawing and the report that the options ask for.
/// A dry run only prints its forecast.
void run_workflow(const Workflow& flow, const std::string& title, const CommonOptions& common,
                  Runtime& runtime);
/// `forecast` gets the number of ranks.
void print_forecast(const std::function<Forecast(int)>& forecast, const CommonOptions& common,
                    Runtime& runtime);

/// Fails early if the report, the trace or the drawing cannot be written, or would replace one of
/// `files`.
void check_side_outputs(const CommonOptions& common,
                        const std::vector<std::filesystem::path>& files, Runtime& runtime);
/// The same for any outputs. Empty paths are passed over.
void check_outputs(const std::vector<std::filesystem::path>& outputs,
                   const std::vector<std::filesystem::path>& files, Runtime& runtime);

}  // namespace tilewave::cli
