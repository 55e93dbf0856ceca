// Usage: tilewave_models PICTURE. Prints each operation's predicted and measured seconds.

#include <fmt/core.h>

#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

int main(int argc, char** argv) try {
  if (argc != 2) throw tw::UsageError("usage: tilewave_models PICTURE");
  tw::Runtime runtime;
  runtime.set_learning(tw::Learning::off);
  tw::Workflow flow;
  const auto picture = flow.collect(flow.read(argv[1]));
  runtime.run(flow);
  // None of these lengths is one that the calibration takes.
  for (const auto& [call, time] : tw::time_operations(runtime, picture.get(), {0.7, 2, 7, 30}))
    fmt::print("{}\t{}\t{}\n", call, time.predicted_seconds, time.seconds);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
