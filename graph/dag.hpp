#pragma once

#include "tilewave/graph/ends.hpp"

namespace tilewave::detail {

struct NodeData {
  std::string name;
  std::string details;  ///< All that sets it apart from other uses of its operation.
  NodeKind kind = NodeKind::image;
  ImageInfo info;
  double cost = 1;  ///< Nanoseconds per pixel.
  Pattern pattern;
  std::filesystem::path written;  ///< The file of a sink, if it has one.
  bool explains_cpu_only = false;

  const Traits& traits() const { return pattern.traits(); }
  /// Null unless it is a source.
  const Read* read() const { return pattern.as<Read>(); }
};

/// What makes a node. The graph keeps it, so that no later one can have the same address.
using Origin = std::shared_ptr<const void>;

/// A workflow's graph. Nodes never change, and come after their inputs.
class Dag {
 public:
  Dag();
  Dag(const Dag&) = delete;
  Dag& operator=(const Dag&) = delete;
  ~Dag();

  /// Returns an existing node if it has the same origin, details and inputs. As that holds for the
  /// inputs too, equal subgraphs are merged as they are built.
  int add(NodeData node, const std::vector<int>& inputs, Origin origin);

  /// Their places stay, as nodes that nothing depends on.
  void forget_sinks();

  int size() const;
  const NodeData& node(int id) const;
  std::vector<int> inputs(int id) const;
  /// The nodes that some sink depends on, inputs first.
  std::vector<int> live_nodes() const;

 private:
  struct Graph;
  std::unique_ptr<Graph> graph_;
};

struct NodeAccess {
  static const std::shared_ptr<Dag>& dag(const Node& node) { return node.dag_; }
  static const NodeData& data(const Node& node) { return node.dag_->node(node.id_); }
  static std::vector<Node> inputs(const Node& node) {
    std::vector<Node> all;
    for (const int id : node.dag_->inputs(node.id_)) all.push_back({node.dag_, id});
    return all;
  }
  static Node add(const std::shared_ptr<Dag>& dag, NodeData node, const std::vector<Node>& inputs,
                  Origin origin);
};

}  // namespace tilewave::detail
