#include "tilewave/workflows/calibration.hpp"

#include <fmt/core.h>

#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/tilewave.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;

/// A synthetic slide in a directory of its own. Runs learn as usual again once it ends.
class Bench {
 public:
  Bench(Runtime& runtime, const fs::path& scratch, std::uint64_t seed) : runtime_(runtime) {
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
    Workflow flow;
    flow.write(flow.read(synthetic_slide({6144, 5120}, seed)), slide());
    runtime.run(flow);
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() { runtime_.set_learning(Learning::on); }

  Report segment(const NucleiOptions& options) const {
    return analyse_nuclei(runtime_, slide(), directory_ / "results", options).report;
  }

  /// Those that the nuclei workflow has only within fused chains, or not at all.
  void run_other_operations(const RunOptions& options) const {
    using Build = Image (*)(const Image&);
    for (const Build build :
         std::initializer_list<Build>{[](const Image& image) { return erode(image, octagon(3)); },
                                      [](const Image& image) { return dilate(image, octagon(3)); },
                                      [](const Image& image) { return open(image, octagon(3)); },
                                      [](const Image& image) { return close(image, octagon(3)); },
                                      [](const Image& image) { return image + 1; },
                                      [](const Image& image) { return invert(image); },
                                      [](const Image& image) { return image > 99; },
                                      [](const Image& image) { return distance(image < 99); }}) {
      Workflow flow;
      const Image middle =
          crop(channel(flow.read(slide()), 0), Box::at({2048, 1024}, {2048, 2048}));
      flow.collect(resize_by_area(build(middle), 512, 512));
      runtime_.run(flow, options);
    }
  }

 private:
  fs::path slide() const { return directory_ / "slide.svs"; }

  Runtime& runtime_;
  std::optional<TemporaryPath> owned_;
  fs::path directory_;
};

}  // namespace

void calibrate(Runtime& runtime, const fs::path& scratch) {
  const Bench bench(runtime, scratch, 1);
  std::vector<Devices> kinds{Devices::cpu};
  try {
    runtime.run(Workflow(), {.devices = Devices::gpu});
    kinds.push_back(Devices::gpu);
  } catch (const Error&) {
    if (runtime.ranks() > 1) kinds.push_back(Devices::all);  // Some ranks may have one.
  }
  for (const Devices devices : kinds) {
    const RunOptions usual{.devices = devices};
    runtime.set_learning(Learning::on);
    bench.run_other_operations(usual);
    bench.segment({.mpp = 0.25, .run = usual});
    bench.segment(
        {.outputs = {true, true, true, true, true}, .run = {.tile = 512, .devices = devices}});
    bench.segment({.region = Box::at({2560, 2048}, {1024, 1024}),
                   .normalisation = Normalisation::macenko,
                   .measure = {Features::full},
                   .run = usual});
    for (int turn = 0; turn < 2; ++turn) {
      bench.segment({.method = NucleiMethod::stain, .run = usual});
      bench.segment({.method = NucleiMethod::morphological, .run = usual});
    }
    runtime.set_learning(Learning::calibrating);
    // StarPU drops a model's first sample, and trusts it from the third.
    for (int turn = 0; turn < 4; ++turn) bench.segment({.run = usual});
  }
}

Report check_calibration(Runtime& runtime, const fs::path& scratch) {
  runtime.set_learning(Learning::off);
  return Bench(runtime, scratch, 2).segment({});
}

}  // namespace tilewave
