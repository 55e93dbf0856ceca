#pragma once

#include "tilewave/graph/execution/step.hpp"

namespace tilewave::detail {

/// Solves each tile with its ghost zone as if that were the whole image, and keeps the middle.
class GhostStep : public Step {
 public:
  explicit GhostStep(const Site& where) : Step(where) { supplies(site.output); }

  std::vector<Need> needs(Index tile) const final {
    std::vector<Need> all;
    for (Port* input : site.inputs)
      all.push_back({input, grid.box(tile).grown({*site.ghost, *site.ghost}), tile});
    return all;
  }

 protected:
  virtual void solve(std::span<const ConstView> inputs, const View& result,
                     const Processor& processor) const = 0;
  /// The one value that a tile must end with, if its windows tell.
  virtual std::optional<Pixel> constant_result(const std::vector<Window>& windows) const = 0;

 private:
  void submit(Index tile, const std::vector<Window>& windows) final {
    if (const std::optional<Pixel> value = constant_result(windows)) {
      site.output->put(tile, {nullptr, *value});
      return;
    }
    Task task = task_for(tile, "with ghost zone");
    submit_pixels(
        task, *site.output, tile,
        [this, inputs = read_windows(task, windows)](TaskContext& context, const View& pixels) {
          const Processor& processor = context.processor();
          const std::vector<ConstView> views = views_of(inputs, context);
          const View solved = processor.image(views[0].box, pixels.format);
          solve(views, solved, processor);
          processor.copy(solved, pixels);
        });
  }
};

}  // namespace tilewave::detail
