#include "tilewave/graph/patterns/measure.hpp"

#include "tilewave/graph/dag.hpp"

namespace tilewave {

using detail::NodeAccess;

Table with_columns(const Table& table, const Measure& more, const std::vector<Image>& images) {
  detail::NodeData node = NodeAccess::data(table);
  if (node.pattern.as<Measure>() == nullptr)
    throw UsageError("only a table of objects can get more columns");
  Measure both = *node.pattern.as<Measure>();
  const auto first = std::make_shared<const Measure>(both);
  std::vector<Node> inputs = NodeAccess::inputs(table);
  const std::size_t own_images = inputs.size() - 1;
  inputs.insert(inputs.end(), images.begin(), images.end());

  both.columns.insert(both.columns.end(), more.columns.begin(), more.columns.end());
  both.cpu = [=](Object object, std::span<const ConstView> views, std::span<double> row,
                 Scratch& scratch) {
    first->cpu(object, views.first(own_images), row.first(first->columns.size()), scratch);
    more.cpu(object, views.subspan(own_images), row, scratch);
  };
  both.margin = max_per_axis(both.margin, more.margin);
  both.cuda = nullptr;
  if (first->cuda && more.cuda) {
    both.cuda = [=](std::span<const Object> objects, std::span<const ConstView> views,
                    std::span<double> rows, Gpu& gpu) {
      const std::size_t own = first->columns.size();
      std::vector<double> narrow(objects.size() * own);
      first->cuda(objects, views.first(own_images), narrow, gpu);
      for (std::size_t index = 0; index < objects.size(); ++index)
        std::copy_n(&narrow[index * own], own, &rows[index * (own + more.columns.size())]);
      more.cuda(objects, views.subspan(own_images), rows, gpu);
    };
  }
  node.pattern = both;
  return Table(NodeAccess::add(NodeAccess::dag(table), std::move(node), inputs, first));
}

}  // namespace tilewave
