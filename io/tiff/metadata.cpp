#include "tilewave/io/tiff/metadata.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <pugixml.hpp>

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

bool is_imagej_in_micrometres(const TiffPage& page) {
  const auto spellings = {"\nunit=um", "\nunit=micron", "\nunit=µm", "\nunit=\\u00B5m"};
  return page.description.starts_with("ImageJ") &&
         std::any_of(spellings.begin(), spellings.end(), [&](const char* unit) {
           return page.description.find(unit) != std::string::npos;
         });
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
  const double unit = is_imagej_in_micrometres(first) ? 1 : first.unit_micrometres;
  return plausible_mpp({unit / first.pixels_per_unit.x, unit / first.pixels_per_unit.y});
}

Index stated_planes(const TiffPage& first) {
  if (first.description.starts_with("ImageJ")) {
    return saturate<std::int32_t>(number_after(first.description, "images"));
  }
  if (dialect_of(first) != TiffDialect::ome) return 0;
  const OmeDocument ome(first.description);
  return saturate<std::int32_t>(ome.number("Pixels", "SizeZ") * ome.number("Pixels", "SizeT") *
                                std::ceil(ome.number("Pixels", "SizeC") / first.samples));
}

std::string describe_as_ome(const ImageInfo& image) {
  const SampleType type = image.format.type;
  // Micrometres are the default unit, which keeps the description in ASCII, as TIFF demands.
  const std::string physical = image.mpp ? fmt::format(R"( PhysicalSizeX="{}" PhysicalSizeY="{}")",
                                                       image.mpp->x, image.mpp->y)
                                         : "";
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>)"
      R"(<OME xmlns="{0}" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" )"
      R"(xsi:schemaLocation="{0} {0}/ome.xsd" Creator="Tilewave"><Image ID="Image:0">)"
      R"(<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="{1}" SizeX="{2}" SizeY="{3}" )"
      R"(SizeC="{4}" SizeZ="1" SizeT="1" Interleaved="{5}"{6}>)"
      R"(<Channel ID="Channel:0:0" SamplesPerPixel="{4}"/><TiffData IFD="0" PlaneCount="1"/>)"
      R"(</Pixels></Image></OME>)",
      "http://www.openmicroscopy.org/Schemas/OME/2016-06",
      type == SampleType::float32 ? "float" : to_string(type), image.size.width, image.size.height,
      image.format.channels, image.format.channels > 1, physical);
}

std::string describe_as_aperio(const ImageInfo& level, Index tile, int quality) {
  return fmt::format("Aperio format, written by Tilewave\n{0}x{1} ({2}x{2}) JPEG/RGB Q={3}{4}",
                     level.size.width, level.size.height, tile, quality,
                     level.mpp ? fmt::format("|MPP = {}", level.mpp->x) : "");
}

}  // namespace tilewave::detail
