// Variants of a workflow in one graph. What they have in common is computed once.

#include <iostream>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 2) throw tw::UsageError("usage: sweep RGB");
  tw::Runtime runtime(argc, argv);
  tw::Workflow flow;
  std::map<int, tw::Result<std::vector<double>>> counts;
  for (const int threshold : {30, 60, 90}) {
    const tw::Image dark = tw::invert(tw::channel(flow.read(argv[1]), 0));
    const tw::Image peaks = tw::top_hat(dark, tw::octagon(12));
    counts.emplace(threshold, flow.collect(tw::count(tw::find_objects(peaks > threshold))));
  }
  const tw::Report report = runtime.run(flow);
  for (const auto& [threshold, count] : counts)
    std::cout << count.get()[0] << " objects above " << threshold << '\n';
  std::cout << report.decodes << " stored tiles were decoded\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
