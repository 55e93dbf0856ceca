#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// The little that must be known of a DICOM file beside what OpenSlide tells.
namespace tilewave::detail {

/// The Series Instance UID, which the files of one slide share. None if it is no DICOM file.
/// OpenSlide tells it too, but reads the whole folder to open each file.
std::optional<std::string> dicom_series(const std::filesystem::path& file);

/// The start of its first compressed tile; empty if it has none.
std::vector<std::byte> first_dicom_frame(const std::filesystem::path& file);

}  // namespace tilewave::detail
