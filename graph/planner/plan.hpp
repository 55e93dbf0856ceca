#pragma once

#include "tilewave/graph/dag.hpp"

namespace tilewave::detail {

struct PlannedNode {
  const NodeData* data;
  std::vector<int> inputs;  ///< Places in the plan.
  /// The sweep over the tiles in which it reads its inputs. Between two phases the ranks wait for
  /// each other, and take global decisions such as a wavefront's end.
  int phase = 0;
  /// Point and stencil nodes of one group run as one task per tile. -1 for other nodes.
  int group = -1;
  /// If set, the node makes do with this many pixels around each tile.
  std::optional<Index> ghost;

  /// The first phase that can use its result.
  int ready() const;
};

/// The live nodes, inputs first, and those of a group next to each other.
using Plan = std::vector<PlannedNode>;

Plan make_plan(const Dag& dag, std::optional<Index> ghost);

/// Whether it takes its pixels straight from a file, without tiles in between.
bool fetches_from_source(const Plan& plan, const PlannedNode& node);

// The passes, in the order in which `make_plan` runs them.

/// Reads late and computes early: a file is decoded when the first result needs it, and all that
/// follows from it is computed right then, so that only the smaller results are kept. A phase that
/// needs the file's own pixels again gets a read of its own.
void assign_phases(Plan& plan);

/// Groups the point and stencil nodes of a phase that feed each other or share an input.
void fuse(Plan& plan);

std::string to_dot(const Plan& plan);

/// Keeps the nodes named in `order`, in that order.
void reorder(Plan& plan, const std::vector<int>& order);

}  // namespace tilewave::detail
