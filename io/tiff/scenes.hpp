#pragma once

#include <functional>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/tiff/metadata.hpp"

namespace tilewave::detail {

/// One image of a file, by the numbers of its top-level pages.
struct TiffScene {
  TiffStack stack;
  std::vector<Index> planes;   ///< In the stack's order; -1 for one that is missing.
  std::vector<Index> reduced;  ///< Those that may be its levels.
  std::optional<PerAxis> mpp;
};

/// Which images a file's pages make up. Labels, macro images and thumbnails are none.
struct TiffScenes {
  /// Tells a page that is not marked as reduced from an image of its own, by its pixels.
  using IsCopy = std::function<bool(const TiffPage& full, const TiffPage& smaller)>;
  TiffScenes(const InputFile& file, const IsCopy& is_copy);

  TiffDialect dialect = TiffDialect::plain;
  std::vector<TiffPage> pages;
  std::vector<TiffScene> scenes;
};

/// Whether two pages could be planes of one image.
bool are_alike(const TiffPage& first, const TiffPage& second);
/// Whether one is the other reduced, give or take the rounding.
bool have_one_shape(Size full, Size smaller);

}  // namespace tilewave::detail
