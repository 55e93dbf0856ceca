#pragma once

#include <fmt/core.h>

#include <deque>
#include <nlohmann/json.hpp>

#include "rehearsal.hpp"
#include "tilewave/tilewave.hpp"

namespace tilewave::detail {

/// All of a real run that depends on the pixels. With it, the planner can do without them.
struct Tape {
  struct Measured {
    Index turn = 0;  ///< Its place among all tasks.
    double seconds = 0;
    std::vector<Index> written;  ///< The size of each output of variable size.
    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Measured, turn, seconds, written)
  };

  /// Tasks of one name come in the same order, however the tiles are divided.
  static std::string name_of(const Task& task) {
    const Point corner = task.where ? task.where->corner : Point{};
    return fmt::format("{}{} at {} {} {}", task.codelet, task.variant, corner.x, corner.y,
                       corner.z);
  }

  std::map<std::string, std::deque<Measured>> tasks;
  /// The bytes of all sums and broadcasts. More workers may sum the same in fewer pieces.
  nlohmann::json results = nlohmann::json::binary({});
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Tape, tasks, results)
};

inline bool has_result(Rehearsal::Event event) {
  return event == Rehearsal::Event::sum || event == Rehearsal::Event::broadcast;
}

inline bool is_sized_by_its_task(const Task::Operand& operand) {
  return operand.access != Task::Access::read && operand.datum->has_variable_size();
}

/// The tasks of a run under study are the same for any cluster that holds the image in memory.
constexpr Index node_memory = Index{128} << 30;

/// Three steps, of whose result next to nothing is kept.
inline Report run_diffusion(Runtime& runtime, const std::filesystem::path& volume,
                            Decomposition decomposition) {
  Workflow flow;
  const Image result = diffuse(flow.read(volume), {.lambda = 8, .steps = 3, .as_float32 = true});
  flow.collect(maximum(crop(result, Box::of({1, 1}))));
  return runtime.run(flow, {.tile = 128, .decomposition = decomposition, .moves_work = false});
}

/// `work` is "nuclei", or a decomposition of diffusion.
inline void run_studied(Runtime& runtime, const std::string& work,
                        const std::filesystem::path& image,
                        const std::filesystem::path& directory) {
  for (const Decomposition decomposition : {Decomposition::slice, Decomposition::mesh}) {
    if (work != to_string(decomposition)) continue;
    run_diffusion(runtime, image, decomposition);
    return;
  }
  if (work != "nuclei") throw UsageError("the work must be nuclei, slice or mesh, not " + work);
  analyse_nuclei(runtime, image, directory,
                 {.outputs = {.geojson = false, .overlay = false},
                  .run = {.tile = 1024, .moves_work = false}});
}

}  // namespace tilewave::detail
