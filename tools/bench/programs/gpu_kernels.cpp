// Times each operation's codelets on one large tile, by the GPU's own clock, beside a plain copy.
// Usage: tilewave_gpu_kernels IMAGE SIDE DIRECTORY
// The tile is the centre of the image. The inputs and the times are left in the directory.

#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <tilewave/tilewave.hpp>

#include "tilewave/core/cuda/check.hpp"

namespace tilewave {
namespace {

constexpr int repeats = 3;

struct Inputs {
  Image rgb;
  Image dark;    ///< The inverted red channel,
  Image opened;  ///< its opening,
  Image mask;    ///< and the mask of the nuclei.
};

struct Contender {
  std::string name;
  std::string codelet;  ///< Its stages count too.
  double bytes;         ///< Read and written per pixel, at the least; 0 if that says nothing.
  Node (*build)(const Inputs&);
};

// clang-format off
const std::vector<Contender> contenders{
    {"invert", "invert", 2, [](const Inputs& in) -> Node { return invert(in.dark); }},
    {"subtract", "subtract", 3, [](const Inputs& in) -> Node { return in.dark - in.opened; }},
    {"threshold", "threshold", 1.125, [](const Inputs& in) -> Node { return in.dark > 99; }},
    {"grey", "grey", 4, [](const Inputs& in) -> Node { return grey(in.rgb); }},
    {"erode 3 x 3", "erode", 2, [](const Inputs& in) -> Node { return erode(in.dark, square(1)); }},
    {"erode octagon 9", "erode", 2,
     [](const Inputs& in) -> Node { return erode(in.dark, octagon(9)); }},
    {"dilate mask", "dilate", 0.25, [](const Inputs& in) -> Node { return dilate(in.mask, cross()); }},
    {"histogram", "histogram", 1, [](const Inputs& in) -> Node { return histogram(in.dark); }},
    {"halve", "resize-area", 1.25, [](const Inputs& in) -> Node {
       return resize_by_area(invert(in.dark), in.dark.size().width / 2, in.dark.size().height / 2);
     }},
    {"reconstruct", "reconstruct", 0,
     [](const Inputs& in) -> Node { return reconstruct(in.opened, in.dark); }},
    {"fill holes", "fill-holes", 0, [](const Inputs& in) -> Node { return fill_holes(in.mask); }},
    {"area filter", "area-filter", 0,
     [](const Inputs& in) -> Node { return filter_by_area(in.mask, {100}); }},
    {"label", "", 0, [](const Inputs& in) -> Node { return label(find_objects(in.mask)); }},
    {"distance", "", 0, [](const Inputs& in) -> Node { return distance(in.mask); }},
    {"watershed", "watershed", 0,
     [](const Inputs& in) -> Node { return count(split_touching(in.mask)); }},
    {"diffuse", "", 0,
     [](const Inputs& in) -> Node { return diffuse(in.dark, {.lambda = 8, .steps = 1}); }},
    {"network", "infer", 0, [](const Inputs& in) -> Node { return infer(in.rgb); }},
    {"regions", "regions", 0, [](const Inputs& in) -> Node { return label(find_regions(in.rgb)); }},
    {"measure", "measure", 0,
     [](const Inputs& in) -> Node { return measure(find_objects(in.mask), in.dark); }}};
// clang-format on

/// Bytes read and written per second.
double copy_bandwidth(std::size_t bytes) {
  const auto check = [](cudaError_t status) { detail::cuda::check(status, "time a copy"); };
  void* memory = nullptr;
  cudaStream_t stream = nullptr;
  std::array<cudaEvent_t, 2> events{};
  check(cudaMalloc(&memory, 2 * bytes));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  for (cudaEvent_t& event : events) check(cudaEventCreateWithFlags(&event, cudaEventDefault));
  float best = INFINITY;
  for (int turn = 0; turn < 3 * repeats; ++turn) {
    float milliseconds = 0;
    check(cudaEventRecord(events[0], stream));
    check(cudaMemcpyAsync(static_cast<char*>(memory) + bytes, memory, bytes,
                          cudaMemcpyDeviceToDevice, stream));
    check(cudaEventRecord(events[1], stream));
    check(cudaEventSynchronize(events[1]));
    check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
    best = std::min(best, milliseconds);
  }
  for (CUevent_st* event : events) check(cudaEventDestroy(event));
  check(cudaStreamDestroy(stream));
  check(cudaFree(memory));
  return 2e3 * static_cast<double>(bytes) / best;
}

class Benchmark {
 public:
  Benchmark(const std::filesystem::path& image, Index side, std::filesystem::path directory)
      : side_(side), directory_(std::move(directory)) {
    Workflow reading;
    const Image whole = reading.read(image);
    const Point corner{(whole.size().width - side) / 2, (whole.size().height - side) / 2};
    const auto rgb = reading.collect(crop(whole, Box::at(corner, {side, side})));
    runtime_.run(reading);
    sources_.push_back(memory_source(rgb.get()));

    Workflow flow;
    const Image slide = flow.read(sources_[0]);
    const Image dark = invert(channel(slide, 0));
    const std::array results{flow.collect(dark), flow.collect(open(dark, octagon(9))),
                             flow.collect(segment_morphologically(slide).mask)};
    runtime_.run(flow, {.devices = Devices::cpu});
    for (const std::string name : {"dark", "opened", "mask"}) {
      const Raster& pixels = results.at(sources_.size() - 1).get();
      save_text(directory_ / (name + ".raw"),
                std::string(reinterpret_cast<const char*>(pixels.view().data),
                            pixels.format().bytes(pixels.size())));
      sources_.push_back(memory_source(pixels));
    }
  }

  double seconds_for(const Contender& contender) {
    Workflow flow;
    const Node result = contender.build({flow.read(sources_[0]), flow.read(sources_[1]),
                                         flow.read(sources_[2]), flow.read(sources_[3])});
    if (result.kind() == NodeKind::image) flow.collect(crop(Image(result), Box::of({1, 1})));
    if (result.kind() == NodeKind::statistic) flow.collect(Statistic(result));
    if (result.kind() == NodeKind::table) flow.write(Table(result), directory_ / "table.csv");
    double best = INFINITY;
    for (int turn = 0; turn < repeats; ++turn) {
      double seconds = 0;
      for (const auto& [name, time] :
           runtime_.run(flow, {.tile = side_, .devices = Devices::gpu}).operations) {
        if (time.gpu_tasks > 0 && name != "crop" && name.starts_with(contender.codelet))
          seconds += time.seconds;
      }
      best = std::min(best, seconds);
    }
    if (best == 0) throw Error(contender.name + " did not run on the GPU; choose a smaller side");
    return best;
  }

 private:
  Runtime runtime_;
  Index side_;
  std::filesystem::path directory_;
  std::vector<SourcePtr> sources_;
};

void compare(const std::filesystem::path& image, Index side,
             const std::filesystem::path& directory) {
  Benchmark benchmark(image, side, directory);
  const auto pixels = static_cast<double>(side * side);
  const double bandwidth = copy_bandwidth(side * side);
  fmt::print("{0} x {0} pixels, best of {1}. A copy moves {2:.0f} GB/s.\n", side, repeats,
             bandwidth / 1e9);
  fmt::print("{:<18}{:>10}{:>10}{:>10}\n", "operation", "ms", "Gpixel/s", "of copy");
  nlohmann::json times;
  for (const Contender& contender : contenders) {
    const double seconds = times[contender.name] = benchmark.seconds_for(contender);
    const double share = contender.bytes * pixels / seconds / bandwidth;
    fmt::print("{:<18}{:10.3f}{:10.2f}{:>10}\n", contender.name, 1e3 * seconds,
               pixels / seconds / 1e9, share > 0 ? fmt::format("{:.0f}%", 100 * share) : "");
    std::fflush(stdout);
  }
  save_text(directory / "times.json", nlohmann::json{{"side", side}, {"seconds", times}}.dump());
}

}  // namespace
}  // namespace tilewave

int main(int argc, char** argv) try {
  if (argc != 4) throw tilewave::UsageError("usage: tilewave_gpu_kernels IMAGE SIDE DIRECTORY");
  tilewave::compare(argv[1], std::stoi(argv[2]), argv[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
