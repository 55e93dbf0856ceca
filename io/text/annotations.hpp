#pragma once

#include <filesystem>

#include "tilewave/core/geometry/polygons.hpp"

namespace tilewave {

/// An area that someone has drawn, in full-resolution pixels.
struct Annotation {
  /// Whether its class begins with "ignore" in any letter case, as QuPath's `Ignore*` does.
  bool is_ignored() const;

  std::string name;  ///< These two may be empty.
  std::string classification;
  std::vector<Polygon> polygons;
  std::vector<Polygon> cut_outs;  ///< No part of it, as ImageScope's negative regions are.
};

/// Those of QuPath's GeoJSON, or of ImageScope's or ASAP's XML, in their order. Points, lines and
/// detected objects are passed over. Throws an `Error` if that leaves none.
std::vector<Annotation> read_annotations(const std::filesystem::path& path);

/// Whether they count from the corner of the scanner's whole area, where QuPath's and Tilewave's
/// coordinates count from that of its bounds.
bool are_annotations_in_xml(const std::filesystem::path& path);

}  // namespace tilewave
