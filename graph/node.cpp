#include "tilewave/graph/node.hpp"

#include <fmt/core.h>

#include <array>

#include "tilewave/graph/dag.hpp"

namespace tilewave {

std::string to_string(NodeKind kind) {
  constexpr std::array names{"an image", "objects", "a table", "a statistic", "regions"};
  return names.at(static_cast<std::size_t>(kind));
}

Node::Node(const Node& node, NodeKind expected) : Node(node) {
  if (kind() != expected) {
    throw UsageError(fmt::format("{} gives {}, not {}", dag_->node(id_).name, to_string(kind()),
                                 to_string(expected)));
  }
}

NodeKind Node::kind() const { return dag_->node(id_).kind; }
const ImageInfo& Node::info() const { return dag_->node(id_).info; }

const std::vector<std::string>& Table::columns() const {
  return detail::NodeAccess::data(*this).pattern.column_names();
}

const Columns& Table::column_info() const {
  return detail::NodeAccess::data(*this).traits().columns;
}

}  // namespace tilewave
