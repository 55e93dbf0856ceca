#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numbers>
#include <pugixml.hpp>
#include <utility>

#include "tilewave/io/text/annotation_formats.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

using Element = pugi::xml_node;
using Ring = std::vector<PerAxis>;

std::string text_of(Element element, const char* attribute) {
  return std::string(trimmed(element.attribute(attribute).value()));
}

/// Both programs write the decimal sign of the computer's language.
double coordinate_of(Element corner, const char* axis) {
  std::string text = text_of(corner, axis);
  std::replace(text.begin(), text.end(), ',', '.');
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    throw UsageError(fmt::format("a corner's {} is '{}', which is no number", axis, text));
  return number;
}

Ring ring_of(const std::vector<Element>& corners) {
  Ring ring;
  for (const Element corner : corners)
    ring.push_back({coordinate_of(corner, "X"), coordinate_of(corner, "Y")});
  return ring;
}

std::vector<Element> children(Element parent, const char* name) {
  return {parent.children(name).begin(), parent.children(name).end()};
}

/// From two opposite corners of its box.
Ring ellipse_in(PerAxis from, PerAxis to) {
  constexpr int corners = 720;
  Ring ring;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / corners;
    ring.push_back({std::lerp(from.x, to.x, (1 + std::cos(angle)) / 2),
                    std::lerp(from.y, to.y, (1 + std::sin(angle)) / 2)});
  }
  return ring;
}

/// Each region is an annotation, whose class is its layer's name.
void add_imagescope_layer(Element layer, std::vector<Annotation>& all) {
  constexpr int rectangle = 1;
  constexpr int ellipse = 2;
  std::string name = text_of(layer, "Name");
  if (name.empty()) name = "Layer " + text_of(layer, "Id");
  std::vector<Annotation> own;
  std::vector<Polygon> negative;
  for (const Element region : layer.child("Regions").children("Region")) {
    const int type = region.attribute("Type").as_int();
    if (type > ellipse) continue;  // Arrows, rulers and counters.
    Ring ring = ring_of(children(region.child("Vertices"), "Vertex"));
    if (ring.size() == 2 && type == ellipse) ring = ellipse_in(ring[0], ring[1]);
    if (ring.size() == 2 && type == rectangle)
      ring = {ring[0], {ring[1].x, ring[0].y}, ring[1], {ring[0].x, ring[1].y}};
    if (region.attribute("NegativeROA").as_bool()) {
      negative.push_back({ring});
    } else {
      own.push_back({text_of(region, "Text"), name, {{ring}}});
    }
  }
  if (own.size() * negative.size() > 1'000'000)
    throw UsageError("a layer has over a million pairs of a region and a negative one");
  if (own.empty() && !negative.empty()) own.push_back({"", "Ignore*", std::exchange(negative, {})});
  for (Annotation& annotation : own) {
    annotation.cut_outs = negative;
    all.push_back(std::move(annotation));
  }
}

/// Its class is its group.
void add_asap_annotation(Element element, std::vector<Annotation>& all) {
  const std::string type = lower_case(text_of(element, "Type"));
  if (type != "polygon" && type != "spline" && type != "rectangle") return;
  std::vector<Element> corners = children(element.child("Coordinates"), "Coordinate");
  std::stable_sort(corners.begin(), corners.end(), [](Element a, Element b) {
    return a.attribute("Order").as_int() < b.attribute("Order").as_int();
  });
  const std::string group = text_of(element, "PartOfGroup");
  all.push_back({text_of(element, "Name"), group == "None" ? "" : group, {{ring_of(corners)}}});
}

}  // namespace

std::vector<Annotation> annotations_in_xml(const std::string& text) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (parsed.status != pugi::status_ok) {
    const auto end = text.begin() + std::min<Index>(parsed.offset, std::ssize(text));
    throw UsageError(fmt::format("not valid XML on line {} ({})",
                                 1 + std::count(text.begin(), end, '\n'), parsed.description()));
  }
  const Element imagescope = document.child("Annotations");
  const Element asap = document.child("ASAP_Annotations");
  if (imagescope.empty() && asap.empty())
    throw UsageError("its XML is neither ImageScope's nor ASAP's");
  std::vector<Annotation> all;
  for (const Element layer : imagescope.children("Annotation")) add_imagescope_layer(layer, all);
  for (const Element element : asap.child("Annotations").children("Annotation"))
    add_asap_annotation(element, all);
  return all;
}

}  // namespace tilewave::detail
