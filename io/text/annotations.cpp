#include "tilewave/io/text/annotations.hpp"

#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <set>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave {
namespace {

using Json = rapidjson::Value;

constexpr std::string_view remedy = "export the annotations from QuPath as uncompressed GeoJSON";
constexpr const char* no_rings = "a shape is not a list of rings of [x, y] corners";

/// Null if there is none.
const Json* member(const Json* object, const char* key) {
  if (object == nullptr || !object->IsObject()) return nullptr;
  const auto found = object->FindMember(key);
  return found != object->MemberEnd() ? &found->value : nullptr;
}

std::string word(const Json* json) {
  return json != nullptr && json->IsString() ? lower_case(json->GetString()) : "";
}

Json::ConstArray list_in(const Json* json) {
  if (json == nullptr || !json->IsArray()) throw UsageError(no_rings);
  return json->GetArray();
}

Polygon polygon_of(const Json* rings) {
  Polygon polygon;
  for (const Json& ring : list_in(rings)) {
    polygon.emplace_back();
    for (const Json& corner : list_in(&ring)) {
      const Json::ConstArray place = list_in(&corner);
      if (place.Size() < 2 || !place[0].IsNumber() || !place[1].IsNumber())
        throw UsageError(no_rings);
      polygon.back().push_back({place[0].GetDouble(), place[1].GetDouble()});
    }
  }
  return polygon;
}

/// QuPath 0.2 gives an object's kind as its id, 0.3 as object_type, and later ones as objectType.
bool is_detected(const Json& feature) {
  static const std::set<std::string> kinds{
      "detection", "cell", "tile", "pathdetectionobject", "pathcellobject", "pathtileobject"};
  const Json* properties = member(&feature, "properties");
  return kinds.contains(word(member(properties, "objectType"))) ||
         kinds.contains(word(member(properties, "object_type"))) ||
         (word(member(&feature, "id")).starts_with("path") &&
          kinds.contains(word(member(&feature, "id"))));
}

std::vector<Polygon> polygons_in(const Json& document) {
  std::vector<Polygon> polygons;
  for (std::vector<std::pair<const Json*, Index>> left{{&document, 1}}; !left.empty();) {
    const auto [item, depth] = left.back();
    left.pop_back();
    if (depth > detail::deepest_json)
      throw UsageError(fmt::format("its JSON is more than {} levels deep", detail::deepest_json));
    if (item->IsArray()) {
      for (const Json& inner : item->GetArray()) left.emplace_back(&inner, depth + 1);
    }
    if (!item->IsObject() || is_detected(*item)) continue;
    for (const char* key : {"features", "geometry", "geometries"}) {
      if (const Json* inner = member(item, key)) left.emplace_back(inner, depth + 1);
    }
    const std::string type = word(member(item, "type"));
    if (type == "polygon") polygons.push_back(polygon_of(member(item, "coordinates")));
    if (type != "multipolygon") continue;
    for (const Json& rings : list_in(member(item, "coordinates")))
      polygons.push_back(polygon_of(&rings));
  }
  std::erase_if(polygons,
                [](const Polygon& rings) { return rings.empty() || rings[0].size() < 3; });
  return polygons;
}

}  // namespace

std::vector<Polygon> read_annotations(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  // QuPath up to 0.4 writes a bare NaN, which this parser can take.
  constexpr unsigned leniency = rapidjson::kParseNanAndInfFlag | rapidjson::kParseIterativeFlag |
                                rapidjson::kParseFullPrecisionFlag | rapidjson::kParseCommentsFlag |
                                rapidjson::kParseTrailingCommasFlag;
  rapidjson::Document document;
  if (document.Parse<leniency>(text.c_str()).HasParseError()) {
    const auto line = 1 + std::count(text.begin(), text.begin() + document.GetErrorOffset(), '\n');
    fail_on(path,
            fmt::format("not valid JSON on line {} ({})", line,
                        rapidjson::GetParseError_En(document.GetParseError())),
            remedy);
  }
  std::vector<Polygon> polygons;
  try {
    polygons = polygons_in(document);
    const PolygonSet checked(polygons);
  } catch (const UsageError& error) {
    fail_on(path, error.what(), remedy);
  }
  if (polygons.empty()) fail_on(path, "it holds no annotation with an area", remedy);
  return polygons;
}

}  // namespace tilewave
