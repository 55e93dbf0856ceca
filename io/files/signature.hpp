#pragma once

#include <filesystem>

namespace tilewave::detail {

enum class Signature { unknown, png, jpeg, tiff, dicom };

/// What a file's first bytes say that it is. Throws an `Error` if it is empty or cannot be read.
Signature signature_of(const std::filesystem::path& path);

}  // namespace tilewave::detail
