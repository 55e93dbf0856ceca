#pragma once

#include "tilewave/workflows/nuclei/methods/imported.hpp"

namespace tilewave::detail {

struct OpenedSlide {
  SourcePtr source;                    ///< In 8-bit RGB, unless it is fluorescence.
  NucleiOptions options;               ///< Their `mpp` is the default one, if that applies.
  std::vector<std::string> warnings;   ///< Without the slide's path.
  ImportedLabels labels;               ///< Once they have been imported.
  std::optional<int> nuclear_channel;  ///< If it is fluorescence.
};

/// Throws unless it is a flat image in colour or of fluorescence, that suits the options.
OpenedSlide open_slide(const std::filesystem::path& path, const NucleiOptions& options);

/// The image that the options normalise to, or null.
SourcePtr open_target(const NucleiOptions& options);

/// Input is resampled unless it is within 10% of the working resolution. Only the learned method
/// enlarges it; the others scale their sizes.
Image at_resolution(const Image& slide, const NucleiOptions& options);
/// The same for the slide's own pixels, which are halved as they are read if that is near enough.
/// Imported labels bring their own size.
Image read_at_working_size(Workflow& flow, const SourcePtr& source, const OpenedSlide& opened);
/// As `at_resolution`, for a sample, which is never enlarged.
Image at_most_resolution(const Image& slide, double mpp);
Image at_size(const Image& slide, Size size);

/// Reports a run's progress as a stretch of the whole.
NucleiOptions for_stretch(NucleiOptions options, double from, double to);

/// The same place in another number of pixels. A box covers at least the same region.
Point rescale(Point at, Size from, Size to);
Box rescale(const Box& box, Size from, Size to);

}  // namespace tilewave::detail
