#pragma once

#include "tilewave/io/tiff/page.hpp"

/// The image descriptions of Aperio, ImageJ and tifffile.
namespace tilewave::detail {

enum class TiffDialect { plain, aperio, ome, imagej, qptiff };

TiffDialect dialect_of(const TiffPage& first);

/// Takes a decimal comma too, as scanners in some countries write. 0 if there is no number.
double parse_number(std::string text);
/// A stated length of an axis, as one that can be multiplied.
inline Index as_count(double stated) {
  return static_cast<Index>(stated > 1 ? std::min(stated, 1e6) : 1);
}
/// The micrometres in a unit of length; 0 if it is none.
double micrometres_in(std::string_view unit);

/// From a description other than OME's, or else from the resolution.
std::optional<PerAxis> mpp_of(const TiffPage& first);

/// How an image is spread over pages.
struct TiffStack {
  Index pages() const { return slices * channels; }
  /// Takes the time points for slices, and the sizes if they are any.
  void complete(Index times, PerAxis stated_mpp, double spacing);

  Index slices = 1;  ///< Or time points, if it has only those.
  Index channels = 1;
  bool channels_first = true;
  bool is_volume_in_time = false;
  std::optional<PerAxis> mpp;  ///< As stated, since a scan's may be far above a microscope's.
  std::optional<double> slice_spacing;
  std::vector<std::string> channel_names;  ///< As an OME description has them.
};

/// For any dialect but OME. If the description is silent, each page that is like the first is a
/// slice.
TiffStack stack_of(const TiffPage& first, Index pages_alike);

/// The shape of the array that tifffile has written; empty for a file of another program.
struct NotedArray {
  std::vector<Index> shape;
  std::string axes;
};
NotedArray noted_array(const TiffPage& first);

/// Whether a name or a description is that of a slide's label, macro image or thumbnail.
bool names_an_extra(std::string_view name);

std::string describe_as_aperio(const ImageInfo& level, Index tile, int quality);

}  // namespace tilewave::detail
