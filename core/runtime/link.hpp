#pragma once

namespace tilewave::detail {

class Engine;

/// What it costs to send a datum to another rank.
struct Link {
  double latency_seconds = 0;
  double seconds_per_byte = 0;

  double seconds(double bytes) const { return latency_seconds + bytes * seconds_per_byte; }
};

/// Has StarPU-MPI send data back and forth between the first rank and the last, which is the most
/// likely to be on another node. All ranks call it between runs, and only the first learns of it.
Link measure_link(Engine& engine);

}  // namespace tilewave::detail
