#pragma once

#include <map>

#include "tilewave/io/tiff/page.hpp"

/// The image descriptions of Aperio, OME and ImageJ files.
namespace tilewave::detail {

enum class TiffDialect { plain, aperio, ome };

TiffDialect dialect_of(const TiffPage& first);
std::optional<PerAxis> mpp_of(const TiffPage& first);

/// How an image is spread over pages.
struct TiffStack {
  Index pages() const { return slices * channels; }

  Index slices = 1;  ///< Or time points, if it has only those.
  Index channels = 1;
  bool channels_first = true;
  std::map<Index, Index> moved_planes;  ///< The page of each plane that is out of that order.
  bool is_volume_in_time = false;
  std::optional<PerAxis> mpp;  ///< As stated, since a scan's may be far above a microscope's.
  std::optional<double> slice_spacing;
};

/// If the description is silent, each page that is like the first is a slice.
TiffStack stack_of(const TiffPage& first, Index pages_alike);

std::string describe_as_ome(const ImageInfo& image);
std::string describe_as_aperio(const ImageInfo& level, Index tile, int quality);

}  // namespace tilewave::detail
