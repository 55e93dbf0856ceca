#include <unistd.h>

#include <atomic>
#include <set>

#include "bindings.hpp"
#include "cli/commands.hpp"
#include "cli/quantities.hpp"

namespace tilewave::python {
namespace {

using namespace nb::literals;
namespace fs = std::filesystem;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// Between the thread that runs and the one that waits for it.
struct Job {
  RunOptions watching(RunOptions options) {
    options.progress = [this](double share) { progress = share; };
    options.stop = stop.get_token();
    return options;
  }

  std::atomic<double> progress = 0;
  std::stop_source stop;
};

std::set<std::string> variables_of_mpi() {
  std::set<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (text.starts_with("OMPI_") || text.starts_with("PMIX_") || text.starts_with("ORTE_"))
      names.insert(text.substr(0, text.find('=')));
  }
  return names;
}

/// What a lone process sets for its own MPI would mislead an `mpirun` that the script starts.
Runtime* start(const std::string& memory, const fs::path& scratch) {
  const std::set<std::string> before = variables_of_mpi();
  const bool is_alone = !started_by_launcher();
  auto* const runtime = new Runtime({memory.empty() ? 0 : cli::parse_memory(memory), scratch});
  for (const std::string& name : variables_of_mpi()) {
    if (is_alone && !before.contains(name)) unsetenv(name.c_str());
  }
  return runtime;
}

cli::Request parse(const std::vector<nb::bytes>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (const nb::bytes& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  return cli::parse_arguments(static_cast<int>(pointers.size()), pointers.data());
}

struct Outcomes {
  std::vector<fs::path> directories;
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
};

Outcomes run_nuclei(Runtime& runtime, const cli::Request& request, bool wants_one, Job& job) {
  const auto& command = std::get<cli::NucleiCommand>(request.command);
  const Cohort cohort = find_cohort(runtime, command.inputs, command.output,
                                    {command.recursive, command.options.scene});
  if (wants_one && cohort.slides.size() > 1)
    throw UsageError("there are several slides or scenes; give scene=, or call tilewave.cohort");
  NucleiOptions options = command.options;
  options.run = job.watching(request.common.run);
  options.scene.reset();
  Outcomes outcomes;
  analyse_cohort(runtime, cohort, options, [&](const SlideOutcome& outcome) {
    if (!outcome.result) return outcomes.failures.push_back(as_utf8(outcome.error));
    outcomes.directories.push_back(outcome.result->directory);
    for (const std::string& text : outcome.result->warnings)
      outcomes.warnings.push_back(as_utf8(text));
  });
  return outcomes;
}

/// The names, their types, and the values as an array that is still the result's own.
nb::tuple describe(const Result<Rows>& result) {
  const Rows& rows = result.get();
  std::vector<int> types;
  for (const ColumnInfo& column : rows.columns) types.push_back(static_cast<int>(column.type));
  const nb::ndarray<nb::numpy, const double> values(
      rows.values.data(), {static_cast<std::size_t>(rows.size()), rows.columns.size()},
      nb::find(result));
  return nb::make_tuple(rows.columns.names(), types, values);
}

void bind_workflow(nb::module_& module) {
  nb::class_<Result<Rows>>(module, "Rows").def("get", describe);
  nb::class_<Result<std::vector<double>>>(module, "Numbers")
      .def("get", &Result<std::vector<double>>::get);
  nb::class_<Workflow>(module, "Workflow")
      .def(nb::init<>())
      .def(
          "read",
          [](Workflow& flow, const fs::path& path, int level, std::optional<double> mpp,
             std::optional<int> scene, std::optional<int> plane, bool stored_values) -> Node {
            return flow.read(path, {level, mpp, {scene, plane, stored_values}});
          },
          "path"_a, "level"_a, "mpp"_a.none(), "scene"_a.none(), "plane"_a.none(),
          "stored_values"_a)
      .def(
          "lend",
          [](Workflow& flow, const nb::object& array, std::optional<double> mpp) -> Node {
            return flow.read(view_source(view_of(nb::cast<Pixels>(array, false)), shared(array)),
                             {.mpp = mpp});
          },
          "array"_a, "mpp"_a.none())
      .def("write",
           [](Workflow& flow, const Node& node, const fs::path& path, int zarr_version) {
             if (node.kind() == NodeKind::table) return flow.write(Table(node), path);
             flow.write(Image(node), path, {static_cast<ZarrVersion>(zarr_version)});
           })
      .def("collect_into",
           [](Workflow& flow, const Node& node, const Pixels& target) {
             flow.collect_into(Image(node), view_of(target));
           })
      .def("collect_rows",
           [](Workflow& flow, const Node& node) { return flow.collect(Table(node)); })
      .def("collect_numbers",
           [](Workflow& flow, const Node& node) { return flow.collect(Statistic(node)); })
      .def("forget_outputs", &Workflow::forget_outputs)
      .def("to_dot", [](const Workflow& flow) { return as_utf8(flow.to_dot()); });
}

}  // namespace

void bind_running(nb::module_& module) {
  bind_workflow(module);
  nb::class_<Job>(module, "Job")
      .def(nb::init<>())
      .def_prop_ro("progress", [](const Job& job) { return job.progress.load(); })
      .def("stop", [](Job& job) { job.stop.request_stop(); });
  nb::class_<cli::Request>(module, "Request").def_prop_ro("text", [](const cli::Request& request) {
    return std::get<cli::PrintCommand>(request.command).text;
  });
  nb::class_<Outcomes>(module, "Outcomes")
      .def_ro("directories", &Outcomes::directories)
      .def_ro("failures", &Outcomes::failures)
      .def_ro("warnings", &Outcomes::warnings);
  module.def("parse", parse);
  module.def("start", start);
  module.def("abandon", [](nb::handle runtime) { runtime.inc_ref(); });
  nb::class_<Runtime>(module, "Runtime")
      .def_prop_ro("rank", &Runtime::rank)
      .def_prop_ro("ranks", &Runtime::ranks)
      .def(
          "run",
          [](Runtime& runtime, const Workflow& flow, Index tile, int devices, bool skip_bad_tiles,
             Job& job) {
            return runtime
                .run(flow, job.watching({.tile = tile,
                                         .devices = static_cast<Devices>(devices),
                                         .skip_bad_tiles = skip_bad_tiles}))
                .to_json();
          },
          Unlocked())
      .def("run_nuclei", run_nuclei, Unlocked())
      .def("from_first_rank", [](Runtime& runtime, const nb::bytes& given) {
        const std::string bytes = runtime.from_first_rank({given.c_str(), given.size()});
        return nb::bytes(bytes.data(), bytes.size());
      });
}

}  // namespace tilewave::python
