#include <fmt/core.h>

#include <boost/graph/graphviz.hpp>
#include <sstream>

#include "tilewave/graph/planner/plan.hpp"

namespace tilewave::detail {
namespace {

std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    if (letter == '&') {
      result += "&amp;";
    } else {
      result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return result;
}

/// A long text, such as a kernel's, still tells plans apart by its hash.
std::string shortened(const std::string& text) {
  if (text.size() <= 4096) return text;
  return fmt::format("{}... #{:x}", text.substr(0, 60), std::hash<std::string>{}(text));
}

std::string label_of(const PlannedNode& node) {
  const NodeData& data = *node.data;
  const std::string result =
      data.kind == NodeKind::image
          ? fmt::format("{}, {}", to_string(data.info.size), to_string(data.info.format))
          : to_string(data.kind);
  return fmt::format(R"({}{}{}\n{}\nphase {}{})", escaped(data.name),
                     data.details.empty() ? "" : R"(\n)", escaped(shortened(data.details)), result,
                     node.phase, node.ghost ? fmt::format(", ghost {}", *node.ghost) : "");
}

}  // namespace

std::string to_dot(const Plan& plan) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS> graph(plan.size());
  std::vector<std::string> names;
  for (const PlannedNode& node : plan) {
    for (const int input : node.inputs) add_edge(input, names.size(), graph);
    names.push_back(fmt::format("n{}", names.size()));
  }
  const auto write_node = [&](std::ostream& out, std::size_t place) {
    out << fmt::format(" [label=\"{}\"]", label_of(plan[place]));
    if (plan[place].group >= 0)
      out << fmt::format("; subgraph cluster_{} {{ label=\"one task\"; {}; }}", plan[place].group,
                         names[place]);
  };
  const auto write_style = [](std::ostream& out) { out << "node [shape=box, style=rounded];\n"; };
  std::ostringstream dot;
  write_graphviz(dot, graph, write_node, boost::default_writer(), write_style, names.data());
  return dot.str();
}

}  // namespace tilewave::detail
