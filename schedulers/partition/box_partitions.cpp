// ECB and BRB follow Barreiros's thesis (2023), chapter 5, but cut between whole tiles.

#include "tilewave/schedulers/partition/box_partitions.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/schedulers/costs/summed_area.hpp"

namespace tilewave::detail {
namespace {

using Axis = Index Point::*;
using Measure = std::function<double(const Box&)>;

Axis longer_side(const Box& box) { return box.width() >= box.height() ? &Point::x : &Point::y; }
double area(const Box& box) { return static_cast<double>(box.size().pixels()); }

Box before(Box box, Axis axis, Index cut) {
  box.end.*axis = cut;
  return box;
}

/// Takes from the box's start the piece whose measure is nearest to the amount.
Box cut_off(Box& box, Axis axis, double amount, const Measure& measure) {
  Index low = box.begin.*axis;
  for (Index high = box.end.*axis; low < high;) {
    const Index middle = (low + high) / 2;
    const double halfway =
        (measure(before(box, axis, middle)) + measure(before(box, axis, middle + 1))) / 2;
    if (halfway < amount) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const Box piece = before(box, axis, low);
  box.begin.*axis = low;
  return piece;
}

int smallest_factor(int count) {
  for (int factor = 2; factor * factor <= count; ++factor) {
    if (count % factor == 0) return factor;
  }
  return count;
}

/// Makes boxes disjoint. The smaller of two gives way if it stays a box; else the larger is broken.
std::vector<Box> without_overlaps(std::vector<Box> waiting) {
  std::vector<Box> done;
  while (!waiting.empty()) {
    Box smaller = waiting.back();
    waiting.pop_back();
    const auto other = std::find_if(done.begin(), done.end(), [&](const Box& box) {
      return !intersection(box, smaller).empty();
    });
    if (other == done.end()) {
      done.push_back(smaller);
      continue;
    }
    if (area(smaller) > area(*other)) std::swap(smaller, *other);
    Box kept = *other;
    done.erase(other);
    if (difference(smaller, kept).size() > 1) std::swap(smaller, kept);
    for (const Box& rest : difference(smaller, kept)) waiting.push_back(rest);
    waiting.push_back(kept);
  }
  return done;
}

class Cutter {
 public:
  /// Some consecutive parts, and what they share.
  struct Share {
    Box box;
    int first;
    int count;
  };

  Cutter(Size tiles, std::span<const double> costs, std::span<const double> speeds)
      : all{Box::of({tiles.width, tiles.height}), 0, static_cast<int>(speeds.size())},
        speeds_(speeds) {
    const auto cost_at = [&](Point cell) {
      double sum = 0;
      for (; cell.z < tiles.depth; ++cell.z) sum += costs[TileGrid(tiles, 1).tile_in(cell)];
      return sum;
    };
    costs_ = {tiles, cost_at};
    occupied_ = {tiles, [&](Point cell) { return cost_at(cell) > 0 ? 1 : 0; }};
  }

  void grid() {
    // Of the ways to factor the count, that with the squarest parts.
    const double ideal = std::sqrt(all.count * static_cast<double>(all.box.height()) /
                                   static_cast<double>(all.box.width()));
    int rows = 1;
    for (int count = 2; count <= all.count; ++count) {
      if (all.count % count == 0 && count * rows < ideal * ideal) rows = count;
    }
    for (const Share& row : split(all, rows, &Point::y, area)) {
      for (const Share& part : split(row, row.count, &Point::x, area)) give(part);
    }
  }

  void kd(const Share& share) {
    if (share.count == 1) return give(share);
    for (const Share& half : split(share, 2, longer_side(share.box), area)) kd(half);
  }

  void quad(const Share& share) {
    if (share.count == 1) return give(share);
    for (const Share& half : split(share, 2, &Point::x, area)) {
      for (const Share& quarter : split(half, std::min(2, half.count), &Point::y, area))
        quad(quarter);
    }
  }

  void brb(Share share) {
    share.box = shrunk(share.box);
    for (int groups = smallest_factor(share.count); groups > 1; --groups) {
      const Share group = take(share, share.count / groups, longer_side(share.box), cost_);
      brb(group);
      share.box = shrunk(share.box);
      if (groups == 2) return brb(share);
    }
    give(share);
  }

  void ecb() {
    std::vector<Box> left = without_overlaps(boxes_around_work());
    const auto cheaper = [&](const Box& a, const Box& b) { return cost_(a) < cost_(b); };
    const double per_speed = cost_(all.box) / speed_of(0, all.count);
    std::vector<double> loads(all.count);
    for (int part = 0; !left.empty(); ++part) {
      std::iter_swap(std::max_element(left.begin(), left.end(), cheaper), left.end() - 1);
      // Boxes that are left when each part has one go to whoever would finish them first.
      const int taker = part < all.count ? part : first_to_finish(loads, cost_(left.back()));
      const double expected = per_speed * speeds_[taker];
      const bool is_cut = part + 1 < all.count && cost_(left.back()) > 1.02 * expected;
      const Box piece =
          is_cut ? cut_off(left.back(), longer_side(left.back()), expected, cost_) : left.back();
      if (!is_cut || left.back().empty()) left.pop_back();
      loads[taker] += cost_(piece);
      give({piece, taker, 1});
    }
  }

  const Share all;
  std::vector<PartBox> boxes;

 private:
  void give(const Share& share) {
    if (!share.box.empty()) boxes.push_back({share.box, share.first});
  }

  double speed_of(int first, int count) const {
    return std::reduce(speeds_.begin() + first, speeds_.begin() + first + count);
  }

  /// Takes the first `count` parts out of the share, with their piece.
  Share take(Share& share, int count, Axis axis, const Measure& measure) const {
    const double amount =
        measure(share.box) * speed_of(share.first, count) / speed_of(share.first, share.count);
    const Share taken{cut_off(share.box, axis, amount, measure), share.first, count};
    share.first += count;
    share.count -= count;
    return taken;
  }

  std::vector<Share> split(Share share, int groups, Axis axis, const Measure& measure) const {
    std::vector<Share> pieces;
    for (; groups > 1; --groups) pieces.push_back(take(share, share.count / groups, axis, measure));
    pieces.push_back(share);
    return pieces;
  }

  Box shrunk(Box box) const {
    const Index occupied = occupied_.sum(box);
    if (occupied == 0) return {};
    for (const Axis axis : {&Point::x, &Point::y}) {
      while (occupied_.sum(before(box, axis, box.begin.*axis + 1)) == 0) ++(box.begin.*axis);
      while (occupied_.sum(before(box, axis, box.end.*axis - 1)) == occupied) --(box.end.*axis);
    }
    return box;
  }

  /// Around each 8-connected set of tiles that are not empty.
  std::vector<Box> boxes_around_work() const {
    const TileGrid cells(all.box.size(), 1);
    std::vector<bool> seen(cells.count());
    std::vector<Box> found;
    for (Index start = 0; start < cells.count(); ++start) {
      Box around;
      for (std::vector<Index> waiting{start}; !waiting.empty();) {
        const Index tile = waiting.back();
        waiting.pop_back();
        if (seen[tile] || occupied_.sum(cells.box(tile)) == 0) continue;
        seen[tile] = true;
        around = hull(around, cells.box(tile));
        for (const Index next : cells.tiles_under(cells.box(tile).grown({1, 1})))
          waiting.push_back(next);
      }
      if (!around.empty()) found.push_back(around);
    }
    return found;
  }

  int first_to_finish(const std::vector<double>& loads, double cost) const {
    int best = 0;
    for (int part = 1; part < all.count; ++part) {
      if ((loads[part] + cost) / speeds_[part] < (loads[best] + cost) / speeds_[best]) best = part;
    }
    return best;
  }

  std::span<const double> speeds_;
  SummedArea<double> costs_;
  SummedArea<Index> occupied_;
  const Measure cost_ = [this](const Box& box) { return costs_.sum(box); };
};

}  // namespace

std::vector<PartBox> cut_into_boxes(Size tiles, std::span<const double> costs,
                                    std::span<const double> speeds, Partitioner partitioner) {
  Cutter cutter(tiles, costs, speeds);
  if (partitioner == Partitioner::grid) cutter.grid();
  if (partitioner == Partitioner::kd) cutter.kd(cutter.all);
  if (partitioner == Partitioner::quad) cutter.quad(cutter.all);
  if (partitioner == Partitioner::ecb) cutter.ecb();
  if (partitioner == Partitioner::brb) cutter.brb(cutter.all);
  return cutter.boxes;
}

}  // namespace tilewave::detail
