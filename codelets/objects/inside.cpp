#include "tilewave/codelets/objects/inside.hpp"

#include "tilewave/codelets/rules.hpp"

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

const Operation inside_operation({
    .name = "select-inside",
    .summary = "Keeps the objects whose centroids lie in some polygons",
    .inputs = {detail::objects_input()},
    .parameters = {{.name = "polygons",
                    .help = "as GeoJSON, in full-resolution pixels",
                    .is_polygons = true}},
    .cost = 0.2,
    .build =
        [](const Call& call) {
          const auto area = std::make_shared<const PolygonSet>(call.polygons("polygons"));
          return call.emit(ObjectFilter{[area, image = call.input(0).info()](Object object) {
            return area->holds(image.to_full_resolution(centroid_of(object)));
          }});
        },
    .cpu_only = detail::no_pixels,
});

}  // namespace

Objects select_inside(const Objects& objects, const std::vector<Polygon>& polygons) {
  return Objects(inside_operation({objects}, {{"polygons", polygons}}));
}

}  // namespace tilewave
