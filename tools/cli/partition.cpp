#include <fmt/core.h>

#include "cli/console.hpp"

namespace tilewave::cli {

ExitStatus run(const PartitionCommand& command, const CommonOptions& common, Runtime& runtime) {
  check_outputs({command.output, command.picture}, {command.input}, runtime);
  Progress progress(command.input.filename(), common);
  NucleiOptions options = command.options;
  options.run = progress.run_options();
  const SlidePlan plan = plan_slide(runtime, command.input, command.speeds, options);
  runtime.on_first_rank([&] {
    if (!command.picture.empty()) save_picture(command.picture, plan.picture().view());
    save_text(command.output, plan.to_json());
    if (common.quiet) return;
    const auto empty = std::count(plan.tile_costs.begin(), plan.tile_costs.end(), 0);
    fmt::print("{} of {} tiles in {} parts, with an estimated balance of {:.3f}\n",
               plan.tiles.pixels() - empty, plan.tiles.pixels(), plan.speeds.size(),
               plan.parts.balance);
  });
  return done;
}

}  // namespace tilewave::cli
