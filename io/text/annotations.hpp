#pragma once

#include <filesystem>

#include "tilewave/core/geometry/polygons.hpp"

namespace tilewave {

/// The areas in a GeoJSON file, as QuPath exports them. Points, lines and detected objects are
/// passed over. Throws an `Error` if that leaves none.
std::vector<Polygon> read_annotations(const std::filesystem::path& path);

}  // namespace tilewave
