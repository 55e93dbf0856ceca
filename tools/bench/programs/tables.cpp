// Usage: tilewave_tables SLIDE OUTPUT.csv. Segments and measures a slide at 0.5 um, and then works
// on its table, all in one graph. Prints the report, and then the number of nuclei.

#include <iostream>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 3) throw tw::UsageError("usage: tilewave_tables SLIDE OUTPUT.csv");
  tw::Runtime runtime;
  tw::Workflow flow;
  const tw::Image slide = flow.read(argv[1]);
  const tw::Objects nuclei = tw::segment_by_network(slide).nuclei;
  const tw::Table shape = tw::measure(nuclei, tw::grey(slide));
  const tw::Table table = tw::join(shape, tw::neighbours(nuclei, {.radius_um = 25}));
  const tw::Column is_round = shape["circularity"] > 0.7 && shape["mean_intensity"] < 100;
  flow.write(tw::filter(table, is_round), argv[2]);
  flow.collect(tw::count(tw::filter(nuclei, is_round)));
  const auto count = flow.collect(tw::count(nuclei));
  const tw::Report report = runtime.run(flow, {.tile = 1024});
  std::cout << '[' << report.to_json() << ',' << std::llround(count.get()[0]) << "]\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
