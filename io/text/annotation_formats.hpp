#pragma once

#include "tilewave/io/text/annotations.hpp"

/// These throw a `UsageError` that names the cause.
namespace tilewave::detail {

std::vector<Annotation> annotations_in_geojson(const std::string& text);
std::vector<Annotation> annotations_in_xml(const std::string& text);

}  // namespace tilewave::detail
