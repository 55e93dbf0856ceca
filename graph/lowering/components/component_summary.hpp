#pragma once

#include <array>
#include <vector>

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/core/objects/run_components.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

/// What regions of an image must know of each other to agree on their connected components.
namespace tilewave::detail {

/// Of a component, or of the part of it that a region holds.
struct ComponentFacts {
  Index area = 0;
  RasterKey first = INT64_MAX;
  std::int32_t left = INT32_MAX;
  std::int32_t right = 0;
  std::int32_t bottom = 0;
  std::int32_t seeded = 0;

  void add(const ComponentFacts& other) {
    area += other.area;
    first = std::min(first, other.first);
    left = std::min(left, other.left);
    right = std::max(right, other.right);
    bottom = std::max(bottom, other.bottom);
    seeded |= other.seeded;
  }
  constexpr Box box() const { return {{left, pixel_of(first).y, 0}, {right, bottom, 1}}; }
  constexpr Component component() const { return {area, box(), seeded != 0}; }
  /// For the part of a component that lies in the tile.
  constexpr bool touches_a_side_of(const Box& tile) const {
    return !tile.grown({-1, -1}).contains(box());
  }
};

/// A stretch of a region's side that a component touches.
struct Contact {
  std::int32_t begin;
  std::int32_t end;
  std::int32_t component;
};

enum Side { top_side, bottom_side, left_side, right_side };

/// The components that touch a region's sides. The others are complete, and nobody's concern.
/// Those of a tile are in the order of their first pixels, whichever processor has found them.
struct Summary {
  std::vector<ComponentFacts> components;
  std::array<std::vector<Contact>, 4> sides;  ///< Each in order along the side.

  static Summary load(ConstBytes stored);
  /// Extends the side's last contact if this one continues it.
  void touch(Side side, const Contact& contact);
};

/// All components of one tile.
class TileComponents {
 public:
  /// `seeds` may be null.
  TileComponents(const RunComponents& components, const Box& tile, const ConstView* seeds,
                 Scratch& scratch);

  Summary summary() const;
  /// For one that touches a side.
  std::int32_t place_in_summary(std::int32_t component) const {
    return place_in_summary_[component];
  }
  /// Takes the whole image's facts on the components of the summary.
  void complete(std::span<const ComponentFacts> verdicts);

  RunComponents found;
  std::span<ComponentFacts> facts;

 private:
  Box tile_;
  std::span<std::int32_t> place_in_summary_;
  std::size_t in_summary_ = 0;
};

/// Joins the summaries of a block of regions, given in raster order.
class SummaryJoin {
 public:
  SummaryJoin(std::vector<Summary> children, Index columns, Connectivity connectivity);

  const Summary& summary() const { return summary_; }
  /// Takes the whole image's facts on the components of the joined summary.
  void complete(std::span<const ComponentFacts> verdicts);
  std::vector<ComponentFacts> verdicts_for(Index child) const;

 private:
  std::vector<Contact> line(Side side, Index position) const;

  std::vector<Summary> children_;
  Index columns_;
  std::vector<std::int32_t> first_component_;  ///< Of each child, in one numbering for all.
  std::vector<std::int32_t> set_;
  std::vector<ComponentFacts> facts_;  ///< Of each set.
  std::vector<std::int32_t> place_in_summary_;
  Summary summary_;
};

}  // namespace tilewave::detail
