#include "tilewave/io/tiff/ome.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <functional>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/pixel_size.hpp"

namespace tilewave::detail {
namespace {

using Element = pugi::xml_node;

/// Whatever prefix their namespace has.
std::vector<Element> children(Element parent, std::string_view name) {
  std::vector<Element> found;
  for (const Element child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

Element child(Element parent, std::string_view name) {
  const std::vector<Element> all = children(parent, name);
  return all.empty() ? Element() : all[0];
}

double number(Element element, const std::string& attribute) {
  return parse_number(element.attribute(attribute.c_str()).value());
}

double micrometres(Element pixels, const std::string& attribute) {
  return number(pixels, attribute) *
         micrometres_in(pixels.attribute((attribute + "Unit").c_str()).as_string("µm"));
}

class OmeReader {
 public:
  OmeReader(Element root, const std::vector<TiffPage>& pages)
      : pages_(pages), own_(root.attribute("UUID").value()) {
    std::set<std::string> files;
    for (const auto& found : root.select_nodes("//*[local-name()='UUID']"))
      files.insert(found.node().child_value());
    is_one_of_several_ = files.size() > 1;
    for (const auto& found : root.select_nodes("//*[local-name()='Objective']"))
      powers_.emplace(found.node().attribute("ID").value(),
                      number(found.node(), "NominalMagnification"));
  }

  OmeImage read(Element element) {
    const Element pixels = child(element, "Pixels");
    const std::vector<Element> places = children(pixels, "TiffData");
    const Index first_page =
        places.empty() ? next_page_ : std::max(0, places[0].attribute("IFD").as_int());
    const int samples = pages_[first_page < std::ssize(pages_) ? first_page : 0].samples;
    order_ = pixels.attribute("DimensionOrder").value();
    if (order_.size() != 5 || !std::is_permutation(order_.begin() + 2, order_.end(), "CZT"))
      order_ = "XYCZT";
    extents_ = {{'C', as_count(std::ceil(number(pixels, "SizeC") / samples))},
                {'Z', as_count(number(pixels, "SizeZ"))},
                {'T', as_count(number(pixels, "SizeT"))}};

    OmeImage image{
        element.attribute("Name").value(),
        {.slices = extents_['Z'],
         .channels = extents_['C'],
         .channels_first = order_.find('C') < order_.find(extents_['T'] > 1 ? 'T' : 'Z')}};
    const PerAxis stated{micrometres(pixels, "PhysicalSizeX"),
                         micrometres(pixels, "PhysicalSizeY")};
    image.stack.complete(extents_['T'], stated, micrometres(pixels, "PhysicalSizeZ"));
    for (const Element channel : children(pixels, "Channel"))
      image.stack.channel_names.emplace_back(channel.attribute("Name").value());
    // Some writers give square pixels one size only.
    image.mpp = plausible_mpp({stated.x, stated.y > 0 ? stated.y : stated.x}, power_of(element));
    image.pages.assign(std::min(image.stack.pages(), std::ssize(pages_) + 1), -1);
    if (places.empty()) assign(image, 0, next_page_, std::ssize(image.pages));
    for (const Element place : places) assign(image, place);
    return image;
  }

 private:
  double power_of(Element image) const {
    const auto own = powers_.find(child(image, "ObjectiveSettings").attribute("ID").value());
    if (own != powers_.end()) return own->second;
    return powers_.size() == 1 ? powers_.begin()->second : 0;
  }

  void assign(OmeImage& image, Element place) {
    const Element file = child(place, "UUID");
    if (is_one_of_several_ && !file.empty() && file.child_value() != own_) return;
    const auto stated = [&](const std::string& name, int usual) -> Index {
      return std::clamp(place.attribute(name.c_str()).as_int(usual), 0, 1 << 20);
    };
    Index plane = 0;
    for (const char axis : {order_[4], order_[3], order_[2]})
      plane = plane * extents_.at(axis) + stated(std::string("First") + axis, 0);
    assign(image, plane, stated("IFD", 0),
           stated("PlaneCount", place.attribute("IFD").empty() ? 1 << 20 : 1));
  }

  void assign(OmeImage& image, Index plane, Index page, Index count) {
    for (; count > 0 && plane < std::ssize(image.pages) && page < std::ssize(pages_) && room_-- > 0;
         --count) {
      image.pages[plane++] = page++;
      next_page_ = std::max(next_page_, page);
    }
  }

  const std::vector<TiffPage>& pages_;
  std::string own_;
  bool is_one_of_several_ = false;
  std::map<std::string, double> powers_;
  std::string order_;
  std::map<char, Index> extents_;
  Index next_page_ = 0;
  Index room_ = 2 * most_pages;
};

}  // namespace

std::vector<OmeImage> images_in_ome(const std::vector<TiffPage>& pages,
                                    const std::filesystem::path& path) {
  pugi::xml_document document;
  document.load_string(pages[0].description.c_str());
  const Element root = document.document_element();
  OmeReader reader(root, pages);
  std::vector<OmeImage> images;
  for (const Element element : children(root, "Image")) {
    OmeImage image = reader.read(element);
    if (*std::max_element(image.pages.begin(), image.pages.end()) >= 0)
      images.push_back(std::move(image));
  }
  if (!images.empty()) return images;
  if (std::all_of(pages.begin() + 1, pages.end(), std::mem_fn(&TiffPage::is_reduced)))
    return {{.pages = {0}}};
  fail_on(path,
          child(root, "BinaryOnly").empty()
              ? "its OME description does not tell what its pages are"
              : "its OME metadata lie in a companion file, so its pages may be planes or channels",
          "export it as one OME-TIFF file");
}

std::string describe_as_ome(const ImageInfo& image) {
  const auto add = [](Element parent, const char* name,
                      const std::vector<std::pair<const char*, std::string>>& attributes) {
    Element element = parent.append_child(name);
    for (const auto& [key, value] : attributes) {
      if (!value.empty()) element.append_attribute(key) = value.c_str();
    }
    return element;
  };
  const auto text = [](auto value) { return fmt::format("{}", value); };
  const std::string schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
  const SampleType type = image.format.type;
  const int planes = planes_for(image);
  pugi::xml_document document;
  const Element root = add(document, "OME",
                           {{"xmlns", schema},
                            {"xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"},
                            {"xsi:schemaLocation", schema + ' ' + schema + "/ome.xsd"},
                            {"Creator", "Tilewave"}});
  const Element pixels =
      add(add(root, "Image", {{"ID", "Image:0"}}), "Pixels",
          {{"ID", "Pixels:0"},
           {"DimensionOrder", planes > 1 ? "XYZCT" : "XYCZT"},
           {"Type", type == SampleType::float32 ? "float" : to_string(type)},
           {"SizeX", text(image.size.width)},
           {"SizeY", text(image.size.height)},
           {"SizeC", text(image.format.channels)},
           {"SizeZ", text(image.size.depth)},
           {"SizeT", "1"},
           {"Interleaved", text(image.format.channels > planes)},
           {"PhysicalSizeX", image.mpp ? text(image.mpp->x) : ""},
           {"PhysicalSizeY", image.mpp ? text(image.mpp->y) : ""},
           {"PhysicalSizeZ", image.slice_spacing ? text(*image.slice_spacing) : ""}});
  for (int plane = 0; plane < planes; ++plane) {
    add(pixels, "Channel",
        {{"ID", "Channel:0:" + text(plane)},
         {"Name", image.channel_names.empty() ? "" : image.channel_names[plane]},
         {"SamplesPerPixel", text(image.format.channels / planes)}});
  }
  add(pixels, "TiffData", {{"IFD", "0"}, {"PlaneCount", text(image.size.depth * planes)}});
  if (image.origin != PerAxis() || image.scale != PerAxis{1, 1}) {
    const PerAxis unit = image.mpp.value_or(image.scale);
    add(pixels, "Plane",
        {{"TheZ", "0"},
         {"TheT", "0"},
         {"TheC", "0"},
         {"PositionX", text(image.origin.x * unit.x / image.scale.x)},
         {"PositionXUnit", image.mpp ? "µm" : "pixel"},
         {"PositionY", text(image.origin.y * unit.y / image.scale.y)},
         {"PositionYUnit", image.mpp ? "µm" : "pixel"}});
    add(pixels.parent(), "AnnotationRef", {{"ID", "Annotation:0"}});
    const Element values = add(add(add(root, "StructuredAnnotations", {}), "MapAnnotation",
                                   {{"ID", "Annotation:0"}, {"Namespace", "tilewave/place"}}),
                               "Value", {});
    for (const auto& [key, value] : {std::pair{"origin_x", image.origin.x},
                                     {"origin_y", image.origin.y},
                                     {"scale_x", image.scale.x},
                                     {"scale_y", image.scale.y}})
      add(values, "M", {{"K", key}}).text() = text(value).c_str();
  }
  std::ostringstream xml;
  xml << R"(<?xml version="1.0" encoding="UTF-8"?>)";
  document.save(xml, "", pugi::format_raw | pugi::format_no_declaration);
  // TIFF wants a description in ASCII.
  return boost::replace_all_copy(xml.str(), "µ", "&#181;");
}

}  // namespace tilewave::detail
