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

/// OME has no names for the samples of one page, so each named channel gets pages of its own.
inline int planes_for(const ImageInfo& image) {
  return image.channel_names.empty() ? 1 : image.format.channels;
}
inline PixelFormat page_format_for(const ImageInfo& image) {
  return {image.format.type, image.format.channels / planes_for(image)};
}

std::string describe_as_ome(const ImageInfo& image);

}  // namespace tilewave::detail
