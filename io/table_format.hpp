#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tilewave/core/image_info.hpp"
#include "tilewave/core/object.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// A text file with a row per object. A row is `before_id`, the id, and the rest, so that the
/// costly rest can be written before ids are known.
struct TableFormat {
  std::string extension;
  std::string header;
  std::string before_id;
  std::function<void(Object, std::span<const double> values, std::string& text, Scratch&)>
      append_rest;
  std::string between_rows;
  std::string footer;
};

/// Quoted if need be, and never taken for a formula by a spreadsheet.
std::string csv_field(std::string text);

/// "nuclei-0002.geojson.gz" for the second part of "nuclei.geojson.gz".
std::filesystem::path path_of_part(const std::filesystem::path& path, Index number);

/// CSV or GeoJSON, by the extension before any ".gz"; for any other, a `UsageError`. `image` is the
/// one in which the objects were found.
TableFormat table_format_for(const std::filesystem::path& path,
                             const std::vector<std::string>& columns, const ImageInfo& image);

}  // namespace tilewave::detail
