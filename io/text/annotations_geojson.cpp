#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/error/en.h>

#include <set>

#include "tilewave/io/limits.hpp"
#include "tilewave/io/text/annotation_formats.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

using Json = rapidjson::Value;

constexpr const char* no_rings = "a shape is not a list of rings of [x, y] corners";

/// Null if there is none.
const Json* member(const Json* object, const char* key) {
  if (object == nullptr || !object->IsObject()) return nullptr;
  const auto found = object->FindMember(key);
  return found != object->MemberEnd() ? &found->value : nullptr;
}

std::string text_in(const Json* json) {
  if (json != nullptr && json->IsNumber()) return fmt::format("{}", json->GetDouble());
  return json != nullptr && json->IsString() ? std::string(trimmed(json->GetString())) : "";
}

std::string word(const Json* json) { return lower_case(text_in(json)); }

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

/// QuPath gives a derived class as a list of names. Other programs give a plain text.
std::string class_in(const Json* properties) {
  const Json* given = member(properties, "classification");
  if (given == nullptr) return text_in(member(properties, "class"));
  const Json* names = member(given, "names");
  if (names == nullptr || !names->IsArray())
    return text_in(given->IsObject() ? member(given, "name") : given);
  std::string joined;
  for (const Json& name : names->GetArray())
    joined += (joined.empty() ? "" : ": ") + text_in(&name);
  return joined;
}

/// A feature is one annotation, and so is a geometry outside of any.
void gather(const Json& item, Index depth, bool is_in_feature, std::vector<Annotation>& all) {
  if (depth > deepest_json)
    throw UsageError(fmt::format("its JSON is more than {} levels deep", deepest_json));
  if (item.IsArray()) {
    for (const Json& inner : item.GetArray()) gather(inner, depth + 1, is_in_feature, all);
  }
  if (!item.IsObject() || is_detected(item)) return;
  const std::string type = word(member(&item, "type"));
  const bool begins = !is_in_feature && (item.HasMember("geometry") || type.ends_with("polygon"));
  const Json* properties = member(&item, "properties");
  if (begins) all.push_back({text_in(member(properties, "name")), class_in(properties)});
  for (const char* key : {"features", "geometry", "geometries"}) {
    if (const Json* inner = member(&item, key))
      gather(*inner, depth + 1, is_in_feature || begins, all);
  }
  if (type == "polygon") all.back().polygons.push_back(polygon_of(member(&item, "coordinates")));
  if (type != "multipolygon") return;
  for (const Json& rings : list_in(member(&item, "coordinates")))
    all.back().polygons.push_back(polygon_of(&rings));
}

}  // namespace

std::vector<Annotation> annotations_in_geojson(const std::string& text) {
  // QuPath up to 0.4 writes a bare NaN, which this parser can take. Its full precision is
  // left off, since in version 1.1 that misreads numbers such as 0e69 and 1e-400.
  constexpr unsigned leniency = rapidjson::kParseNanAndInfFlag | rapidjson::kParseIterativeFlag |
                                rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
  rapidjson::Document document;
  if (document.Parse<leniency>(text.c_str()).HasParseError()) {
    const auto line = 1 + std::count(text.begin(), text.begin() + document.GetErrorOffset(), '\n');
    throw UsageError(fmt::format("not valid JSON on line {} ({})", line,
                                 rapidjson::GetParseError_En(document.GetParseError())));
  }
  std::vector<Annotation> all;
  gather(document, 1, false, all);
  return all;
}

}  // namespace tilewave::detail
