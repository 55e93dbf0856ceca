#include <climits>
#include <map>

#include "tilewave/graph/planner/plan.hpp"

namespace tilewave::detail {
namespace {

/// A gate must know its cells before its own phase starts.
int lead(const PlannedNode& node, std::size_t input) {
  return node.data->traits().inputs.coarse == input ? 1 : 0;
}

int earliest(const Plan& plan, const PlannedNode& node) {
  int phase = 0;
  for (std::size_t input = 0; input < node.inputs.size(); ++input) {
    phase = std::max(phase, plan[node.inputs[input]].ready() + lead(node, input));
  }
  return phase;
}

/// Others wait for these, or they free their inputs, so they run as soon as they can.
bool is_pinned(const PlannedNode& node) {
  return node.data->traits().is_sink || node.ready() > node.phase;
}

void move_to_latest(Plan& plan) {
  std::vector<int> latest(plan.size(), INT_MAX);
  for (auto place = std::ssize(plan) - 1; place >= 0; --place) {
    PlannedNode& node = plan[place];
    if (!is_pinned(node) && latest[place] != INT_MAX) node.phase = latest[place];
    if (fetches_from_source(plan, node)) continue;
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      int& limit = latest[node.inputs[input]];
      limit = std::min(limit, node.phase - lead(node, input));
    }
  }
}

void repeat_reads(Plan& plan) {
  std::map<std::pair<int, int>, int> repeats;
  std::vector<int> order;
  const auto original_size = static_cast<int>(plan.size());
  for (int place = 0; place < original_size; ++place) {
    for (std::size_t input = 0; input < plan[place].inputs.size(); ++input) {
      const int read = plan[place].inputs[input];
      const int phase = plan[place].phase;
      if (plan[read].data->read() == nullptr || plan[read].phase == phase ||
          lead(plan[place], input) > 0 || fetches_from_source(plan, plan[place])) {
        continue;
      }
      const auto [repeat, is_new] = repeats.try_emplace({read, phase}, plan.size());
      if (is_new) {
        plan.push_back({plan[read].data, {}, phase});
        order.push_back(repeat->second);
      }
      plan[place].inputs[input] = repeat->second;
    }
    order.push_back(place);
  }
  reorder(plan, order);
}

}  // namespace

void assign_phases(Plan& plan) {
  for (PlannedNode& node : plan) node.phase = earliest(plan, node);
  move_to_latest(plan);
  for (PlannedNode& node : plan) {
    const bool reads = node.data->read() != nullptr || fetches_from_source(plan, node);
    if (!reads && !is_pinned(node)) node.phase = earliest(plan, node);
  }
  repeat_reads(plan);
}

}  // namespace tilewave::detail
