#include "tilewave/workflows/calibration.hpp"

#include <fmt/core.h>

#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;

/// StarPU drops a model's first sample, and trusts it from the third.
constexpr int turns_to_trust = 4;

/// A directory for one calibration. Runs learn as usual again once it ends.
class Bench {
 public:
  Bench(Runtime& runtime, const fs::path& scratch) : runtime_(runtime) {
    const fs::path parent = scratch.empty() ? runtime.model_directory() : scratch;
    std::string directory = parent / "calibration-XXXXXX";
    runtime.on_first_rank([&] {
      std::error_code ignored;
      fs::create_directories(parent, ignored);
      if (mkdtemp(directory.data()) == nullptr) {
        throw Error(
            fmt::format("{}: cannot keep scratch files there ({}); choose another directory",
                        parent.string(), std::generic_category().message(errno)));
      }
      owned_.emplace(directory);
    });
    directory_ = runtime.from_first_rank(directory);
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() { runtime_.set_learning(Learning::on); }

  fs::path make_slide(std::uint64_t seed) const {
    fs::path slide = directory_ / "slide.svs";
    Workflow flow;
    flow.write(flow.read(synthetic_slide({6144, 4096}, seed)), slide);
    runtime_.run(flow);
    return slide;
  }

  Report segment(const fs::path& slide, const NucleiOptions& options) const {
    return analyse_nuclei(runtime_, slide, directory_ / "results", options).report;
  }

 private:
  Runtime& runtime_;
  std::optional<TemporaryPath> owned_;
  fs::path directory_;
};

/// Every rank does the same work by itself, so that each has all models, and speeds that compare.
void on_each_rank_alone(Runtime& runtime, const std::function<void()>& work) {
  runtime.share_out(std::vector<double>(runtime.ranks(), 1), 1, [&](Index) {
    work();
    return std::string();
  });
}

std::vector<Devices> kinds_of_worker(Runtime& runtime) {
  try {
    runtime.run(Workflow(), {.devices = Devices::gpu});
    return {Devices::cpu, Devices::gpu};
  } catch (const Error&) {
    if (runtime.ranks() == 1) return {Devices::cpu};
    return {Devices::cpu, Devices::all};  // Some ranks may have one.
  }
}

NucleiOptions within_costliest_part(Runtime& runtime, const fs::path& slide,
                                    NucleiOptions options) {
  if (options.region) return options;
  constexpr Index side = 8192;
  Size full;
  runtime.on_every_rank(
      [&] { full = detail::open_slide(slide, options).source->info().levels[0].size; });
  const SlidePlan plan = plan_slide(runtime, slide, {1}, options);
  const Index tile =
      std::max_element(plan.tile_costs.begin(), plan.tile_costs.end()) - plan.tile_costs.begin();
  const Point corner{tile % plan.tiles.width * plan.tile, tile / plan.tiles.width * plan.tile};
  const auto start = [](Index at, Index pixels) {
    return std::clamp<Index>(at - side / 2, 0, std::max<Index>(0, pixels - side));
  };
  const Point centre = detail::rescale(corner, plan.working_size, full);
  options.region =
      Box::at({start(centre.x, full.width), start(centre.y, full.height)}, {side, side});
  return options;
}

void calibrate_alone(Runtime& runtime, const fs::path& scratch) {
  const Bench bench(runtime, scratch);
  const fs::path slide = bench.make_slide(1);
  Workflow flow;
  const auto picture = flow.collect(crop(flow.read(slide), Box::at({1536, 1024}, {3072, 2048})));
  runtime.run(flow);
  for (const Devices devices : kinds_of_worker(runtime)) {
    const RunOptions usual{.devices = devices};
    runtime.set_learning(Learning::on);
    time_operations(runtime, picture.get(), {1, 4, 16}, devices);
    bench.segment(slide, {.mpp = 0.25, .run = usual});
    bench.segment(slide, {.region = Box::at({2048, 1024}, {2048, 2048}),
                          .normalisation = Normalisation::macenko,
                          .measure = {Features::full},
                          .run = usual});
    bench.segment(slide, {.method = NucleiMethod::stain, .run = usual});
    bench.segment(slide, {.method = NucleiMethod::morphological, .run = usual});
    runtime.set_learning(Learning::calibrating);
    bench.segment(slide, {.outputs = {true, true, true, true, true}, .run = usual});
    bench.segment(slide, {.run = usual});
  }
}

}  // namespace

void calibrate(Runtime& runtime, const fs::path& scratch) {
  on_each_rank_alone(runtime, [&] { calibrate_alone(runtime, scratch); });
}

void calibrate(Runtime& runtime, const Workflow& workflow, const RunOptions& options) {
  runtime.set_learning(Learning::on);
  RunOptions run = options;
  for (const Devices devices : kinds_of_worker(runtime)) {
    run.devices = devices;
    for (int turn = 0; turn < turns_to_trust; ++turn) runtime.run(workflow, run);
  }
}

void calibrate(Runtime& runtime, const fs::path& slide, const NucleiOptions& options,
               const fs::path& scratch) {
  NucleiOptions part = within_costliest_part(runtime, slide, options);
  on_each_rank_alone(runtime, [&] {
    const Bench bench(runtime, scratch);
    for (const Devices devices : kinds_of_worker(runtime)) {
      part.run.devices = devices;
      // Each turn has a sample for each of its tiles.
      for (Index tiles = 0; tiles < turns_to_trust;) {
        const Report report = bench.segment(slide, part);
        tiles += std::max<Index>(1, report.tiles - report.tiles_skipped);
      }
    }
  });
}

Report check_calibration(Runtime& runtime, const fs::path& scratch, const fs::path& slide,
                         const NucleiOptions& options) {
  const Bench bench(runtime, scratch);
  runtime.set_learning(Learning::off);
  return slide.empty() ? bench.segment(bench.make_slide(2), options)
                       : bench.segment(slide, within_costliest_part(runtime, slide, options));
}

}  // namespace tilewave
