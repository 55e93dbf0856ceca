#pragma once

#include "tilewave/io/tiff/metadata.hpp"

/// OME-XML, as it stands in a TIFF file's first description.
namespace tilewave::detail {

struct OmeImage {
  std::string name;
  TiffStack stack;
  std::vector<Index> pages;  ///< Of each plane, in the stack's order; -1 if it is not in this file.
  std::optional<PerAxis> mpp;  ///< If it is plausible.
};

/// The images that have a plane among these pages. Throws an `Error` if the description does not
/// tell what several pages are.
std::vector<OmeImage> images_in_ome(const std::vector<TiffPage>& pages,
                                    const std::filesystem::path& path);

std::string describe_as_ome(const ImageInfo& image);

}  // namespace tilewave::detail
