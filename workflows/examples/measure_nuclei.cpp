// A short nuclei workflow. Usage: [mpirun -np N] measure_nuclei SLIDE TABLE.csv

#include <iostream>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 3) throw tw::UsageError("usage: measure_nuclei SLIDE TABLE.csv");
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  const auto slide = flow.read(argv[1]);
  const auto dark = tw::invert(tw::channel(slide, 0));
  const auto peaks = dark - tw::reconstruct(tw::open(dark, tw::octagon(9)), dark);
  const auto nuclei = tw::split_touching(tw::fill_holes(peaks > 45));
  flow.write(tw::measure(nuclei, slide), argv[2]);
  runtime.run(flow);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
