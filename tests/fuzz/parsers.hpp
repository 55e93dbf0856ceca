#pragma once

#include <filesystem>

/// Each gives a file to one parser, and uses the result. A parser may only throw an `Error`.
namespace tilewave::fuzz {

void annotations(const std::filesystem::path& file);
void array(const std::filesystem::path& file);
void cores(const std::filesystem::path& file);
void model(const std::filesystem::path& file);
void nifti(const std::filesystem::path& file);
void paths(const std::filesystem::path& file);
void picture(const std::filesystem::path& file);
void plan(const std::filesystem::path& file);
void quantities(const std::filesystem::path& file);
/// The file must be named report.json.
void record(const std::filesystem::path& file);
void tiff(const std::filesystem::path& file);
/// The version of Zarr as a digit, the group's JSON and the array's on a line each, and a chunk.
void zarr(const std::filesystem::path& file);

}  // namespace tilewave::fuzz
