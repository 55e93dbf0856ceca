#pragma once

#include <string>

namespace tilewave {

/// How ranks share the work on lines that cross tiles. The results are the same to the last bit.
enum class Decomposition {
  automatic,  ///< The faster one, by an estimate from the measured cost of a transfer.
  slice,      ///< For each axis, tiles are cut and sent, so that a rank gets whole lines.
  mesh        ///< Tiles stay. The sweeps go through them in a pipeline, and only carries travel.
};

/// As on the command line, where `automatic` is "auto".
inline std::string to_string(Decomposition decomposition) {
  if (decomposition == Decomposition::automatic) return "auto";
  return decomposition == Decomposition::slice ? "slice" : "mesh";
}

}  // namespace tilewave
