#include "tilewave/io/annotations.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilewave/io/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/text.hpp"

namespace tilewave {
namespace {

using Json = nlohmann::json;

constexpr std::string_view remedy = "export the annotations from QuPath as uncompressed GeoJSON";

const Json::array_t& list_in(const Json& json) { return json.get_ref<const Json::array_t&>(); }

Polygon polygon_of(const Json& rings) {
  Polygon polygon;
  for (const Json& ring : list_in(rings)) {
    polygon.emplace_back();
    for (const Json& corner : list_in(ring)) polygon.back().push_back({corner.at(0), corner.at(1)});
  }
  return polygon;
}

bool is_detected(const Json& feature) {
  const auto properties = feature.find("properties");
  if (properties == feature.end() || !properties->contains("objectType")) return false;
  const Json& kind = properties->at("objectType");
  return kind == "detection" || kind == "cell" || kind == "tile";
}

std::vector<Polygon> polygons_in(const Json& document) {
  std::vector<Polygon> polygons;
  for (std::vector<const Json*> left{&document}; !left.empty();) {
    const Json& item = *left.back();
    left.pop_back();
    if (item.is_array()) {
      for (const Json& member : item) left.push_back(&member);
    }
    if (!item.is_object() || is_detected(item)) continue;
    for (const char* key : {"features", "geometry", "geometries"}) {
      if (item.contains(key)) left.push_back(&item.at(key));
    }
    const std::string type = item.value("type", "");
    if (type == "Polygon") polygons.push_back(polygon_of(item.at("coordinates")));
    if (type != "MultiPolygon") continue;
    for (const Json& rings : list_in(item.at("coordinates"))) polygons.push_back(polygon_of(rings));
  }
  std::erase_if(polygons,
                [](const Polygon& rings) { return rings.empty() || rings[0].size() < 3; });
  return polygons;
}

}  // namespace

std::vector<Polygon> read_annotations(const std::filesystem::path& path) {
  const std::string text = detail::read_text(path);
  if (detail::nests_too_deeply(text)) {
    detail::fail_on(path, fmt::format("its JSON is more than {} levels deep", detail::deepest_json),
                    remedy);
  }
  const Json document = Json::parse(text, nullptr, false);
  if (document.is_discarded()) detail::fail_on(path, "not valid JSON", remedy);
  std::vector<Polygon> polygons;
  try {
    polygons = polygons_in(document);
    const detail::PolygonSet checked(polygons);
  } catch (const Json::exception&) {
    detail::fail_on(path, "a shape is not a list of rings of [x, y] corners", remedy);
  } catch (const UsageError& error) {
    detail::fail_on(path, error.what(), remedy);
  }
  if (polygons.empty()) detail::fail_on(path, "it holds no annotation with an area", remedy);
  return polygons;
}

}  // namespace tilewave
