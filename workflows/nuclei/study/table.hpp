#pragma once

#include "tilewave/workflows/nuclei/slide.hpp"
#include "tilewave/workflows/nuclei/survey/selection.hpp"

namespace tilewave::detail {

/// What the nuclei are measured in.
struct Measured {
  Image rgb;  ///< For fluorescence, the levels of the nuclear channel as grey.
  SecondStain second = SecondStain::eosin;
  std::optional<Image> channels;  ///< Of fluorescence, with their own values.
  /// The channels or else the RGB, for the cells. Those are known only a phase later.
  Image later;
};

struct NucleiTable {
  Objects nuclei;  ///< Those that are selected.
  Table all;
  Table basic;  ///< Without the columns of further features, or of each channel.
  TableOptions writing;
};

NucleiTable tabulate_nuclei(const Segmentation& found, const Measured& images,
                            const Selection& selection, const OpenedSlide& slide);

/// With a boolean for each grade, whose mean is its share.
Table for_signatures(const Table& table);

}  // namespace tilewave::detail
