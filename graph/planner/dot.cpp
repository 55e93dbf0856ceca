#include <fmt/core.h>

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
  std::string dot = "digraph workflow {\n  node [shape=box, style=rounded];\n";
  for (std::size_t place = 0; place < plan.size(); ++place) {
    const PlannedNode& node = plan[place];
    dot += fmt::format("  n{} [label=\"{}\"];\n", place, label_of(node));
    if (node.group >= 0) {
      dot +=
          fmt::format("  subgraph cluster_{} {{ label=\"one task\"; n{}; }}\n", node.group, place);
    }
    for (const int input : node.inputs) dot += fmt::format("  n{} -> n{};\n", input, place);
  }
  return dot + "}\n";
}

}  // namespace tilewave::detail
