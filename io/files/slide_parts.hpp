#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

/// Slides that lie in several files: MIRAX, Hamamatsu's VMS and VMU, DICOM and OME-Zarr.
namespace tilewave {

/// Finds the files of slides. It looks through a folder of DICOM files only once.
class SlideParts {
 public:
  /// All the files of the slide that this one opens, in an order that does not depend on which was
  /// named. For most formats, that is the file alone.
  std::vector<std::filesystem::path> of(const std::filesystem::path& file);

 private:
  using Series = std::map<std::string, std::vector<std::filesystem::path>>;
  std::map<std::filesystem::path, Series> folders_;
};

bool is_zarr(const std::filesystem::path& path);
/// Whether it is a directory that is not one image.
bool is_folder(const std::filesystem::path& path);

/// Whether a folder directly holds the files of a DICOM slide.
bool holds_dicom_slide(const std::filesystem::path& folder);

}  // namespace tilewave
