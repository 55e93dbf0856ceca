#include "tilewave/graph/dag.hpp"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <map>

namespace tilewave::detail {

struct Dag::Graph {
  /// Edges lead from a node to its inputs, in order. The data stay in place as the graph grows.
  boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, std::shared_ptr<const NodeData>>
      nodes;
  std::map<std::tuple<Origin, std::string, std::vector<int>>, int> known;
};

namespace {

bool repeats_its_input(const Dag& dag, const NodeData& node, const std::vector<int>& inputs) {
  if (!node.traits().is_idempotent) return false;
  const NodeData& before = dag.node(inputs[0]);
  const std::vector<int> earlier = dag.inputs(inputs[0]);
  return before.traits().is_idempotent && before.name == node.name &&
         before.details == node.details &&
         std::equal(inputs.begin() + 1, inputs.end(), earlier.begin() + 1, earlier.end());
}

}  // namespace

Dag::Dag() : graph_(std::make_unique<Graph>()) {}
Dag::~Dag() = default;

int Dag::add(NodeData node, const std::vector<int>& inputs, Origin origin) {
  // It would change nothing, but copy tiles and keep the readers of the two from being fused.
  if (repeats_its_input(*this, node, inputs)) return inputs[0];
  const auto [entry, is_new] = graph_->known.try_emplace(
      {std::move(origin), node.name + ' ' + node.details, inputs}, size());
  if (is_new) {
    const auto vertex = add_vertex(std::make_shared<NodeData>(std::move(node)), graph_->nodes);
    for (const int input : inputs) add_edge(vertex, input, graph_->nodes);
  }
  return entry->second;
}

void Dag::forget_sinks() {
  std::erase_if(graph_->known, [&](const auto& entry) {
    if (!node(entry.second).traits().is_sink) return false;
    graph_->nodes[entry.second] =
        std::make_shared<NodeData>(NodeData{.name = "forgotten", .pattern = EndRound()});
    return true;
  });
}

int Dag::size() const { return static_cast<int>(num_vertices(graph_->nodes)); }

const NodeData& Dag::node(int id) const { return *graph_->nodes[id]; }

std::vector<int> Dag::inputs(int id) const {
  const auto [first, last] = adjacent_vertices(id, graph_->nodes);
  return {first, last};
}

std::vector<int> Dag::live_nodes() const {
  std::vector<boost::default_color_type> colours(size(), boost::white_color);
  for (int id = 0; id < size(); ++id) {
    if (!node(id).traits().is_sink) continue;
    depth_first_visit(graph_->nodes, id, boost::default_dfs_visitor(), colours.data());
  }
  std::vector<int> live;
  for (int id = 0; id < size(); ++id) {
    if (colours[id] != boost::white_color) live.push_back(id);
  }
  return live;
}

Node NodeAccess::add(const std::shared_ptr<Dag>& dag, NodeData node,
                     const std::vector<Node>& inputs, Origin origin) {
  std::vector<int> ids;
  for (const Node& input : inputs) {
    if (input.dag_ != dag) throw UsageError(node.name + ": its input belongs to another workflow");
    ids.push_back(input.id_);
  }
  return {dag, dag->add(std::move(node), ids, std::move(origin))};
}

}  // namespace tilewave::detail
