// A cheap stage declares where there is nothing, and a costly one skips those tiles.

#include <iostream>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 3) throw tw::UsageError("usage: skip_empty RGB RESULT.ome.tif");
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  const tw::Image grey = tw::grey(flow.read(argv[1]));
  const tw::Image worth_it = tw::keep_near(grey, grey < 100, 32, 255);
  flow.write(tw::median(worth_it, tw::disc(4)), argv[2]);
  const tw::Report report = runtime.run(flow, {.tile = 64});
  std::cout << report.operations.at("median").tasks << " of " << report.tiles
            << " tiles were filtered\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
