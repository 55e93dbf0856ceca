// Times one piece of work from memory to memory, with its planning. operations.py has the peers.

#include <fmt/core.h>

#include <chrono>
#include <map>

#include "tilewave/tilewave.hpp"

namespace {

using namespace tilewave;
namespace fs = std::filesystem;

/// Gives an input by its name.
using Inputs = std::function<Image(const std::string&)>;

Size scaled(const Image& image, double factor) {
  return {saturate<int>(factor * static_cast<double>(image.size().width)),
          saturate<int>(factor * static_cast<double>(image.size().height))};
}

Node work_on(const Inputs& input, const std::string& name) {
  if (name == "reconstruction") return reconstruct(input("marker"), input("dark"));
  if (name == "opening") return open(input("dark"), octagon(9));
  if (name == "distance") return distance(input("clumps"));
  if (name == "fill-holes") return fill_holes(input("candidates"));
  if (name == "watershed") return label(split_touching(input("clumps")));
  if (name == "seeded-watershed") return watershed(input("relief"), input("seeds"));
  if (name == "labelling") return label(input("clumps"));
  if (name == "gaussian") return gaussian(input("dark"), 2);
  if (name == "median") return median(input("dark"), square(2), {BorderRule::nearest});
  if (name == "resize-linear") return resize(input("rgb"), scaled(input("rgb"), 0.75));
  if (name == "resize-area") {
    const Size size = scaled(input("rgb"), 0.25);
    return resize_by_area(input("rgb"), size.width, size.height);
  }
  if (name == "point-chain")
    return minimum(sqrt(abs(input("floats") * 0.5 - 20)) * 3 + input("floats"), 200);
  if (name == "labelling-3d") return label(input("blobs"));
  if (name == "distance-3d") return distance(input("blobs"));
  if (name == "reconstruction-3d") return reconstruct(input("eroded"), input("volume"));
  if (name == "network") return infer(input("corner"));
  if (name == "features") return measure(find_objects(input("clumps")), input("rgb"));
  throw UsageError("there is no work called " + name);
}

/// Masks are held as bits, as each peer gets them in its own form.
SourcePtr load(Runtime& runtime, const fs::path& file) {
  Workflow flow;
  const Image image = flow.read(file);
  const bool is_mask =
      file.stem() == "clumps" || file.stem() == "candidates" || file.stem() == "blobs";
  const Result<Raster> pixels = flow.collect(is_mask ? image > 0 : image);
  runtime.run(flow);
  return memory_source(pixels.get());
}

void time_work(Runtime& runtime, const fs::path& directory, const std::string& name, int repeats) {
  std::map<std::string, SourcePtr> sources;
  Raster result;
  for (int turn = 0; turn <= repeats; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    Workflow flow;
    const Inputs input = [&](const std::string& stem) {
      if (!sources[stem]) sources[stem] = load(runtime, directory / (stem + ".tif"));
      return flow.read(sources[stem]);
    };
    if (const Node node = work_on(input, name); node.kind() == NodeKind::table) {
      flow.write(Table(node), directory / "result.csv");
    } else {
      if (turn == 0) result = Raster(node.info().size, node.info().format);
      flow.collect_into(Image(node), result.view());
    }
    runtime.run(flow);
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    if (turn > 0) fmt::print("{}\n", seconds.count());
  }
  if (result.size().pixels() == 0) return;
  Workflow flow;
  flow.write(flow.read(memory_source(result)), directory / "result.tif");
  runtime.run(flow);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw UsageError("usage: tilewave_operations DIRECTORY WORK REPEATS");
  Runtime runtime(argc, argv);
  time_work(runtime, argv[1], argv[2], std::stoi(argv[3]));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
