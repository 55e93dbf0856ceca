#include "tilewave/codelets/objects/inside.hpp"

#include "tilewave/graph/dag.hpp"

namespace tilewave {
namespace {

PerAxis centroid_of(Object object) {
  Point twice_sum;
  for (const Run& run : object) {
    twice_sum = twice_sum + Point{run.length() * (Index{run.begin} + run.end),
                                  run.length() * (2 * Index{run.y} + 1)};
  }
  const auto twice_area = static_cast<double>(2 * area_of(object));
  return {static_cast<double>(twice_sum.x) / twice_area,
          static_cast<double>(twice_sum.y) / twice_area};
}

}  // namespace

// Polygons are no argument that a declaration could describe, so this adds its node itself.
Objects select_inside(const Objects& objects, const std::vector<Polygon>& polygons) {
  using namespace detail;
  const auto area = std::make_shared<const PolygonSet>(polygons);
  const ObjectFilter filter{[area, image = objects.info()](Object object) {
    return area->holds(image.to_full_resolution(centroid_of(object)));
  }};
  NodeData node{"select-inside",
                std::to_string(polygons.size()) + " polygons",
                NodeKind::objects,
                objects.info(),
                0.2,
                filter};
  return Objects(NodeAccess::add(NodeAccess::dag(objects), std::move(node), {objects}, area));
}

}  // namespace tilewave
