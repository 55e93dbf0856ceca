#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/graph/node.hpp"
#include "tilewave/graph/patterns.hpp"
#include "tilewave/graph/table_summary.hpp"
#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

struct Read {
  static constexpr double cost = 8;  ///< Nanoseconds per pixel.

  SourcePtr source;
  int level = 0;
  OpenOptions opened;  ///< If the workflow itself has opened the source.
};
/// Hands its input on to the next phase.
struct EndRound {};
struct WriteImage {
  std::filesystem::path path;
};
/// Its inputs are the objects and their table, or only a table of regions.
struct WriteTable {
  std::filesystem::path path;
  std::vector<std::string> columns;
  Index rows_per_file = 0;
};
struct CollectImage {
  std::shared_ptr<std::optional<Raster>> result;
  std::optional<View> target;  ///< In place of the result.
};
struct CollectStatistic {
  std::shared_ptr<std::optional<std::vector<double>>> result;
};
struct SummariseGroups {
  std::shared_ptr<std::optional<std::vector<TableSummary>>> result;
  std::vector<std::string> columns;
  Index key_column = 0;
  Index groups = 0;
};
struct Summarise {
  std::shared_ptr<std::optional<TableSummary>> result;
  std::vector<std::string> columns;
};

using Action =
    std::variant<Read, Pointwise, Stencil, Warp, Gate, Reduce, Gather, Wavefront, ComponentFilter,
                 FindObjects, LocalObjects, ObjectFilter, ObjectTransform, Measure, Paint,
                 LineSweep, MergeTree, PaintRegions, MeasureRegions, EndRound, WriteImage,
                 WriteTable, CollectImage, CollectStatistic, Summarise, SummariseGroups>;

struct NodeData {
  std::string name;
  std::string details;  ///< All that sets it apart from other uses of its operation.
  NodeKind kind = NodeKind::image;
  ImageInfo info;
  double cost = 1;  ///< Nanoseconds per pixel.
  Action action;

  template <class... Actions>
  bool is() const {
    return (... || std::holds_alternative<Actions>(action));
  }
  bool has_cuda() const {
    return std::visit([](const auto& chosen) { return detail::has_cuda(chosen); }, action);
  }
  /// Null unless it is a stencil with one.
  const Resource* resource() const {
    const auto* stencil = std::get_if<Stencil>(&action);
    return stencil != nullptr && stencil->resource ? &*stencil->resource : nullptr;
  }
  /// How many phases pass between its reading and the first use of its result.
  int phases() const {
    if (is<FindObjects>()) return 2;
    return is<Reduce, Gather, Wavefront, ComponentFilter, ObjectTransform, Paint, LineSweep,
              MergeTree, EndRound>()
               ? 1
               : 0;
  }
  bool is_sink() const {
    return is<WriteImage, WriteTable, CollectImage, CollectStatistic, Summarise, SummariseGroups>();
  }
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
