#include "tilewave/graph/patterns/measure.hpp"

#include "tilewave/graph/dag.hpp"

namespace tilewave {

using detail::NodeAccess;

Table with_columns(const Table& table, const Measure& more, const std::vector<Image>& images) {
  detail::NodeData node = NodeAccess::data(table);
  if (node.pattern.as<Measure>() == nullptr)
    throw UsageError(
        "only a table that measure gave can get columns from images; measure again, and join");
  Measure both = *node.pattern.as<Measure>();
  const auto first = std::make_shared<const Measure>(both);
  std::vector<Node> inputs = NodeAccess::inputs(table);
  const std::size_t own_images = inputs.size() - 1;
  inputs.insert(inputs.end(), images.begin(), images.end());

  both.columns.append(more.columns);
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

Table detail::measure_together(const std::string& name, const std::string& details, double cost,
                               const Objects& objects, const std::vector<MeasurePart>& parts) {
  Measure all;
  std::vector<Node> inputs{objects};
  std::vector<std::vector<Index>> places;  // Of each part's images, among those of all.
  for (const auto& [kernels, images] : parts) {
    all.columns.append(kernels.columns);
    all.margin = max_per_axis(all.margin, kernels.margin);
    places.emplace_back();
    for (const Image& image : images) {
      if (image.size() != objects.info().size)
        throw UsageError(name + ": a feature's images must have the size of its objects'");
      const auto known = std::find_if(inputs.begin(), inputs.end(),
                                      [&](const Node& node) { return node.is_same_as(image); });
      places.back().push_back(known - inputs.begin() - 1);
      if (known == inputs.end()) inputs.push_back(image);
    }
  }
  // The nodes would keep their own graph alive.
  std::vector<Measure> kernels;
  kernels.reserve(parts.size());
  for (const MeasurePart& part : parts) kernels.push_back(part.kernels);
  all.cpu = [kernels, places](Object object, std::span<const ConstView> images,
                              std::span<double> row, Scratch& scratch) {
    for (std::size_t part = 0; part < kernels.size(); ++part) {
      const Scratch::Scope scope(scratch);
      const auto own = scratch.array<ConstView>(std::ssize(places[part]));
      std::transform(places[part].begin(), places[part].end(), own.begin(),
                     [&](Index place) { return images[place]; });
      kernels[part].cpu(object, own, row.first(kernels[part].columns.size()), scratch);
      row = row.subspan(kernels[part].columns.size());
    }
  };
  return Table(NodeAccess::add(
      NodeAccess::dag(objects),
      {name, details, NodeKind::table, objects.info(), cost, all, {}, true}, inputs, nullptr));
}

}  // namespace tilewave
