#include "tilewave/io/tiff/metadata.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <utility>

#include "tilewave/io/limits.hpp"
#include "tilewave/io/pixel_size.hpp"

namespace tilewave::detail {
namespace {

/// Takes a decimal comma too, as scanners in some countries write. 0 if there is no number.
double parse_number(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  double value = 0;
  const std::size_t start = std::min(text.find_first_not_of(" ="), text.size());
  std::from_chars(text.data() + start, text.data() + text.size(), value);
  return value;
}

double number_after(const std::string& description, const std::string& key) {
  const std::size_t at = description.find(key);
  return at == std::string::npos ? 0 : parse_number(description.substr(at + key.size(), 32));
}

/// In micrometres; 0 if there is none.
double imagej_unit(const TiffPage& page) {
  static const std::map<std::string, double> units{{"um", 1},       {"micron", 1}, {"µm", 1},
                                                   {"\\u00B5m", 1}, {"nm", 1e-3},  {"mm", 1e3}};
  for (const auto& [name, micrometres] : units) {
    if (page.description.starts_with("ImageJ") &&
        page.description.find("\nunit=" + name) != std::string::npos)
      return micrometres;
  }
  return 0;
}

Index count(double stated) { return static_cast<Index>(stated > 1 ? std::min(stated, 1e6) : 1); }

/// For the shape and axes that tifffile notes. Returns the time points, and leaves the slices.
Index divide_as_shaped(const TiffPage& first, TiffStack& stack) {
  auto noted = nlohmann::json::parse(first.description, nullptr, false);
  if (!noted.is_object() || !noted["shape"].is_array()) return 1;
  const std::string axes = noted["axes"].is_string() ? noted["axes"] : "";
  TiffStack shaped;
  Index times = 1;
  for (Index axis = 0; axis < std::ssize(noted["shape"]) - (first.samples > 1 ? 3 : 2); ++axis) {
    const Index length = noted["shape"][axis].is_number() ? count(noted["shape"][axis]) : 1;
    if (axis < std::ssize(axes) && axes[axis] == 'C') {
      shaped.channels = length;
      shaped.channels_first = shaped.slices > 1;
    } else if (length > 1) {
      times = count(static_cast<double>(times * std::exchange(shaped.slices, length)));
    }
  }
  if (shaped.pages() * times != stack.slices) return 1;
  stack = shaped;
  return times;
}

class OmeDocument {
 public:
  explicit OmeDocument(const std::string& text) { document_.load_string(text.c_str()); }

  /// An attribute of the first element of that name.
  std::string text(const char* element, const std::string& attribute) const {
    const std::string query = fmt::format("//*[local-name()='{}']", element);
    return document_.select_node(query.c_str()).node().attribute(attribute.c_str()).value();
  }
  double number(const char* element, const std::string& attribute) const {
    return parse_number(text(element, attribute));
  }

  double micrometres(const std::string& attribute) const {
    static const std::map<std::string, double> units{{"", 1},     {"µm", 1},    {"μm", 1},
                                                     {"um", 1},   {"nm", 1e-3}, {"mm", 1e3},
                                                     {"cm", 1e4}, {"m", 1e6}};
    const auto unit = units.find(text("Pixels", attribute + "Unit"));
    return unit == units.end() ? 0 : unit->second * number("Pixels", attribute);
  }

  /// The planes of the first image that do not lie on the page of their own number.
  std::map<Index, Index> moved_planes(Index channels) const {
    const std::map<char, Index> extents{{'C', channels},
                                        {'Z', count(number("Pixels", "SizeZ"))},
                                        {'T', count(number("Pixels", "SizeT"))}};
    const std::string order = text("Pixels", "DimensionOrder");
    std::map<Index, Index> moved;
    if (order.size() != 5 || !std::is_permutation(order.begin() + 2, order.end(), "CZT"))
      return moved;
    const char* query = "(//*[local-name()='Pixels'])[1]/*[local-name()='TiffData']";
    Index room = most_pages;
    for (const pugi::xpath_node& data : document_.select_nodes(query)) {
      const auto stated = [&](const std::string& name, int fallback) -> Index {
        return std::clamp(data.node().attribute(name.c_str()).as_int(fallback), 0, 1 << 20);
      };
      Index plane = 0;
      for (const char axis : {order[4], order[3], order[2]})
        plane = plane * extents.at(axis) + stated(std::string("First") + axis, 0);
      const Index page = stated("IFD", 0);
      for (Index next = 0; page != plane && next < stated("PlaneCount", 1) && room-- > 0; ++next)
        moved[plane + next] = page + next;
    }
    return moved;
  }

 private:
  pugi::xml_document document_;
};

}  // namespace

TiffDialect dialect_of(const TiffPage& first) {
  if (first.description.starts_with("Aperio")) return TiffDialect::aperio;
  const bool is_ome = first.description.find("openmicroscopy.org/Schemas/OME") != std::string::npos;
  return is_ome ? TiffDialect::ome : TiffDialect::plain;
}

std::optional<PerAxis> mpp_of(const TiffPage& first) {
  std::optional<PerAxis> described;
  if (dialect_of(first) == TiffDialect::aperio) {
    const double mpp = number_after(first.description, "|MPP");
    described = plausible_mpp({mpp, mpp}, number_after(first.description, "|AppMag"));
  } else if (dialect_of(first) == TiffDialect::ome) {
    const OmeDocument ome(first.description);
    described = plausible_mpp({ome.micrometres("PhysicalSizeX"), ome.micrometres("PhysicalSizeY")},
                              ome.number("Objective", "NominalMagnification"));
  }
  if (described) return described;
  const double unit = imagej_unit(first) > 0 ? imagej_unit(first) : first.unit_micrometres;
  return plausible_mpp({unit / first.pixels_per_unit.x, unit / first.pixels_per_unit.y});
}

TiffStack stack_of(const TiffPage& first, Index pages_alike) {
  TiffStack stack;
  Index times = 1;
  double spacing = 0;
  PerAxis mpp;
  if (first.description.starts_with("ImageJ")) {
    stack.channels = count(number_after(first.description, "\nchannels") / first.samples);
    times = count(number_after(first.description, "\nframes"));
    stack.slices = count(number_after(first.description, "\nimages") /
                         static_cast<double>(stack.channels * times));
    const double unit = imagej_unit(first);
    spacing = unit * number_after(first.description, "\nspacing");
    mpp = {unit / first.pixels_per_unit.x, unit / first.pixels_per_unit.y};
  } else if (dialect_of(first) == TiffDialect::ome) {
    const OmeDocument ome(first.description);
    stack.channels = count(std::ceil(ome.number("Pixels", "SizeC") / first.samples));
    times = count(ome.number("Pixels", "SizeT"));
    stack.slices = count(ome.number("Pixels", "SizeZ"));
    const std::string order = ome.text("Pixels", "DimensionOrder");
    stack.channels_first = order.find('C') <= order.find(times > 1 ? 'T' : 'Z');
    stack.moved_planes = ome.moved_planes(stack.channels);
    mpp = {ome.micrometres("PhysicalSizeX"), ome.micrometres("PhysicalSizeY")};
    spacing = ome.micrometres("PhysicalSizeZ");
  } else if (first.description.find("<PerkinElmer-QPI-ImageDescription") != std::string::npos) {
    stack.channels = pages_alike;
  } else if (dialect_of(first) == TiffDialect::plain) {
    stack.slices = pages_alike;
    times = divide_as_shaped(first, stack);
  }
  if (mpp.x > 0 && mpp.y > 0 && std::isfinite(mpp.x * mpp.y)) stack.mpp = mpp;
  if (spacing > 0 && std::isfinite(spacing) && times == 1) stack.slice_spacing = spacing;
  stack.is_volume_in_time = stack.slices > 1 && times > 1;
  stack.slices *= times;
  return stack;
}

std::string describe_as_ome(const ImageInfo& image) {
  const SampleType type = image.format.type;
  // Micrometres are the default unit, which keeps the description in ASCII, as TIFF demands.
  std::string physical = image.mpp ? fmt::format(R"( PhysicalSizeX="{}" PhysicalSizeY="{}")",
                                                 image.mpp->x, image.mpp->y)
                                   : "";
  if (image.slice_spacing) physical += fmt::format(R"( PhysicalSizeZ="{}")", *image.slice_spacing);
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>)"
      R"(<OME xmlns="{0}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
      R"(xsi:schemaLocation="{0} {0}/ome.xsd" Creator="Tilewave"><Image ID="Image:0">)"
      R"(<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="{1}" SizeX="{2}" SizeY="{3}" )"
      R"(SizeC="{4}" SizeZ="{7}" SizeT="1" Interleaved="{5}"{6}>)"
      R"(<Channel ID="Channel:0:0" SamplesPerPixel="{4}"/><TiffData IFD="0" PlaneCount="{7}"/>)"
      R"(</Pixels></Image></OME>)",
      "http://www.openmicroscopy.org/Schemas/OME/2016-06",
      type == SampleType::float32 ? "float" : to_string(type), image.size.width, image.size.height,
      image.format.channels, image.format.channels > 1, physical, image.size.depth);
}

std::string describe_as_aperio(const ImageInfo& level, Index tile, int quality) {
  return fmt::format("Aperio format, written by Tilewave\n{0}x{1} ({2}x{2}) JPEG/RGB Q={3}{4}",
                     level.size.width, level.size.height, tile, quality,
                     level.mpp ? fmt::format("|MPP = {}", level.mpp->x) : "");
}

}  // namespace tilewave::detail
