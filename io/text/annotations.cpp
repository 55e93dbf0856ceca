#include "tilewave/io/text/annotations.hpp"

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/text/annotation_formats.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave {
namespace {

constexpr std::string_view remedy =
    "export the annotations from QuPath as uncompressed GeoJSON, or give ImageScope's or ASAP's "
    "XML";

bool is_xml(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  return first != std::string::npos && text[first] == '<';
}

void keep_areas(std::vector<Polygon>& polygons) {
  std::erase_if(polygons,
                [](const Polygon& rings) { return rings.empty() || rings[0].size() < 3; });
  const PolygonSet checked(polygons);
}

}  // namespace

bool Annotation::is_ignored() const { return lower_case(classification).starts_with("ignore"); }

std::vector<Annotation> read_annotations(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  std::vector<Annotation> all;
  try {
    all = is_xml(text) ? detail::annotations_in_xml(text) : detail::annotations_in_geojson(text);
    for (Annotation& annotation : all) {
      keep_areas(annotation.polygons);
      keep_areas(annotation.cut_outs);
      for (std::string* name : {&annotation.name, &annotation.classification}) {
        *name = as_utf8(*name);
        if (has_lost_letters(*name)) throw UsageError("the name " + *name + " is not in UTF-8");
      }
    }
  } catch (const UsageError& error) {
    fail_on(path, error.what(), remedy);
  }
  std::erase_if(all, [](const Annotation& annotation) { return annotation.polygons.empty(); });
  if (all.empty()) fail_on(path, "it holds no annotation with an area", remedy);
  return all;
}

bool are_annotations_in_xml(const std::filesystem::path& path) { return is_xml(read_text(path)); }

}  // namespace tilewave
