#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

/// The JSON files of Zarr 2 and 3, which OME-Zarr 0.4 and 0.5 use.
namespace tilewave::detail {

constexpr std::string_view convert_zarr =
    "write it again as OME-Zarr 0.4 or 0.5, with Blosc, Zstandard or gzip";

/// Null if there is no such file.
nlohmann::json read_zarr_json(const std::filesystem::path& file);

/// What OME says of a group, or null.
nlohmann::json ome_attributes_of(const std::filesystem::path& group);

}  // namespace tilewave::detail
