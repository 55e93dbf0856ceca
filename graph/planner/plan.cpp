#include "tilewave/graph/planner/plan.hpp"

namespace tilewave::detail {

int PlannedNode::ready() const { return ghost ? phase : phase + data->traits().phases; }

bool fetches_from_source(const Plan& plan, const PlannedNode& node) {
  return node.data->traits().fetches_from_source && plan[node.inputs[0]].data->read() != nullptr;
}

void reorder(Plan& plan, const std::vector<int>& order) {
  std::vector<int> place(plan.size());
  Plan kept;
  for (const int old_place : order) {
    place[old_place] = static_cast<int>(kept.size());
    kept.push_back(plan[old_place]);
    for (int& input : kept.back().inputs) input = place[input];
  }
  plan = std::move(kept);
}

Plan make_plan(const Dag& dag, std::optional<Index> ghost) {
  Plan plan;
  for (int id = 0; id < dag.size(); ++id) plan.push_back({&dag.node(id), dag.inputs(id)});
  reorder(plan, dag.live_nodes());
  for (PlannedNode& node : plan) {
    if (node.data->traits().allows_ghost) node.ghost = ghost;
  }
  assign_phases(plan);
  fuse(plan);
  return plan;
}

}  // namespace tilewave::detail
