#pragma once

#include <filesystem>

#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/core/sections.hpp"

/// Between an `ImageInfo` and the header of a single-file NIfTI-1 or NIfTI-2.
namespace tilewave::detail {

constexpr Index longest_nifti_header = 540;

enum class NiftiSample {
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64
};

struct NiftiHeader {
  ImageInfo image;
  Index data_offset = 0;
  NiftiSample sample = NiftiSample::uint8;
  Index sample_bytes = 1;
  /// 3 for RGB and 4 for RGBA. All other channels are whole volumes, one after the other.
  int interleaved = 1;
  bool is_swapped = false;
  double slope = 1;
  double intercept = 0;
};

bool starts_as_nifti(ConstBytes start);
NiftiHeader parse_nifti_header(ConstBytes start, const std::filesystem::path& path);

/// Else the channels lie one after the other.
bool is_stored_as_rgb(const ImageInfo& image);
/// All that precedes the pixels.
std::string nifti_header_for(const ImageInfo& image);

}  // namespace tilewave::detail
