#pragma once

#include "tilewave/io/image_source.hpp"
#include "tilewave/io/tiff/levels.hpp"
#include "tilewave/io/tiff/scenes.hpp"

namespace tilewave::detail {

/// Which pages make up one image, and how their samples are to be taken.
struct TiffLayout {
  TiffLayout(const InputFile& file, const TiffScenes& all, const OpenOptions& options);
  /// Of two pages as they are, with the second for a level.
  TiffLayout(const InputFile& file, const TiffPage& full, const TiffPage& smaller);

  const TiffPage& page(int level, Index slice, Index channel) const {
    return levels[level].planes[stack.channels_first ? slice * stack.channels + channel
                                                     : channel * stack.slices + slice];
  }

  TiffStack stack;
  std::vector<TiffLevel> levels;
  SourceInfo info;

 private:
  void add_levels(const TiffScenes& all, const TiffScene& scene, const std::filesystem::path& path);
  void keep_slice(Index slice);
  void take_samples_for_slices();
  void describe(const InputFile& file, std::optional<PerAxis> mpp);
};

}  // namespace tilewave::detail
