#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <map>

#include "tilewave/graph/planner/plan.hpp"

namespace tilewave::detail {
namespace {

bool is_pixel_kernel(const PlannedNode& node) { return node.data->traits().fusion != Fusion::none; }

/// The others are groups of one.
bool is_fusable(const PlannedNode& node) { return node.data->traits().fusion == Fusion::chained; }

Index pixel_bits(const PlannedNode& node) {
  return node.data->info.format.sample_bits() * node.data->info.format.channels;
}

/// The halos of a chain add up, and each link computes those of the later ones too. Along several
/// axes, they multiply.
bool reaches_too_far(const PlannedNode& node, Point earlier) {
  const std::optional<Point> halo = node.data->traits().halo;
  if (!halo || earlier == Point{}) return false;
  const Point reach = earlier + *halo;
  return std::max({reach.x, reach.y, reach.z}) > (node.data->info.size.depth > 1 ? 16 : 128);
}

/// Stages never fall along an edge, and rise along each that cannot be fused. So groups within a
/// stage cannot depend on each other in a circle.
std::vector<int> assign_stages(const Plan& plan) {
  std::vector<int> stage(plan.size());
  std::vector<Index> widest_input(plan.size());  // Of the chain that ends in the node.
  std::vector<Point> reach(plan.size());
  for (std::size_t place = 0; place < plan.size(); ++place) {
    const PlannedNode& node = plan[place];
    // Beyond all stages of earlier phases, so that taking one of their results breaks no chain.
    if (is_fusable(node)) stage[place] = (node.phase + 1) * static_cast<int>(plan.size());
    for (const int input : node.inputs) {
      // A halo on a chain's inputs keeps them alive until the neighbouring tiles are done. If the
      // chain makes the data smaller, as from colour to grey, it is cheaper to keep its result.
      const bool narrows =
          node.data->traits().halo && widest_input[input] > pixel_bits(plan[input]);
      const bool joins = is_fusable(node) && is_fusable(plan[input]) &&
                         plan[input].phase == node.phase && !narrows &&
                         !reaches_too_far(node, reach[input]);
      stage[place] = std::max(stage[place], stage[input] + (joins ? 0 : 1));
    }
    for (const int input : node.inputs) {
      if (!is_fusable(node) || plan[input].data->kind != NodeKind::image) continue;
      const Index bits =
          stage[input] == stage[place] ? widest_input[input] : pixel_bits(plan[input]);
      widest_input[place] = std::max(widest_input[place], bits);
      if (stage[input] == stage[place]) reach[place] = max_per_axis(reach[place], reach[input]);
    }
    if (is_fusable(node)) reach[place] = reach[place] + node.data->traits().halo.value_or(Point{});
  }
  return stage;
}

}  // namespace

void fuse(Plan& plan) {
  const std::vector<int> stage = assign_stages(plan);
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> sharing(plan.size());
  std::map<std::tuple<int, int, int>, int> first_user;  // By image, phase and stage.
  for (int place = 0; place < std::ssize(plan); ++place) {
    if (!is_fusable(plan[place])) continue;
    std::vector<int> images = plan[place].inputs;
    images.push_back(place);
    for (const int image : images) {
      if (plan[image].data->kind != NodeKind::image) continue;
      const std::tuple key{image, plan[place].phase, stage[place]};
      add_edge(place, first_user.try_emplace(key, place).first->second, sharing);
    }
  }
  std::vector<int> set(plan.size());
  connected_components(sharing, set.data());

  std::vector<int> order;
  for (int place = 0; place < std::ssize(plan); ++place) {
    if (is_pixel_kernel(plan[place])) plan[place].group = set[place];
    order.push_back(place);
  }
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return std::pair(stage[a], set[a]) < std::pair(stage[b], set[b]);
  });
  reorder(plan, order);
}

}  // namespace tilewave::detail
