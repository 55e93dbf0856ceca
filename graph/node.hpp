#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/core/tables/columns.hpp"

namespace tilewave {
namespace detail {
class Dag;
struct NodeAccess;
}  // namespace detail

enum class NodeKind { image, objects, table, statistic, regions };

std::string to_string(NodeKind kind);

/// A result that a workflow will compute when it runs. It holds no data, and is cheap to copy.
class Node {
 public:
  NodeKind kind() const;
  /// Of the image itself, or of the one that the objects or numbers come from.
  const ImageInfo& info() const;

  /// Equal operations on equal inputs give the same node.
  bool is_same_as(const Node& other) const { return dag_ == other.dag_ && id_ == other.id_; }

 protected:
  /// Throws a `UsageError` if `node` is of another kind.
  Node(const Node& node, NodeKind expected);

 private:
  friend struct detail::NodeAccess;
  Node(std::shared_ptr<detail::Dag> dag, int id) : dag_(std::move(dag)), id_(id) {}

  std::shared_ptr<detail::Dag> dag_;
  int id_;
};

class Column;

class Image : public Node {
 public:
  explicit Image(const Node& node) : Node(node, NodeKind::image) {}
  Size size() const { return info().size; }
  PixelFormat format() const { return info().format; }
};

/// Disjoint sets of pixels or voxels, numbered from 1 in the raster order of their first pixels.
class Objects : public Node {
 public:
  explicit Objects(const Node& node) : Node(node, NodeKind::objects) {}
};

/// Connected sets of pixels of any size that together cover an image, numbered as objects are.
class Regions : public Node {
 public:
  explicit Regions(const Node& node) : Node(node, NodeKind::regions) {}
};

/// A row of numbers for each object, or for each region.
class Table : public Node {
 public:
  explicit Table(const Node& node) : Node(node, NodeKind::table) {}
  const std::vector<std::string>& columns() const;
  const Columns& column_info() const;
  /// Throws a `UsageError` that lists the columns, if there is none of that name.
  Column operator[](const std::string& name) const;
};

/// A few numbers about a whole image, which later operations can use.
class Statistic : public Node {
 public:
  explicit Statistic(const Node& node) : Node(node, NodeKind::statistic) {}
};

}  // namespace tilewave
