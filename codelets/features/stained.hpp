#pragma once

#include "tilewave/graph/fields.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave {

enum class Features { basic, full };

/// What is there besides haematoxylin.
enum class SecondStain { eosin, dab };

struct MeasureOptions {
  Features features = Features::basic;
  SecondStain second_stain = SecondStain::eosin;
  /// The mean optical density of DAB from which a brown nucleus is positive.
  double dab_threshold = 0.25;
  /// In micrometres, or in full-resolution pixels if their size is unknown.
  double ring_width = 4;
};

const Fields<MeasureOptions>& measure_fields();

/// The columns of `measure` on the grey of an 8-bit RGB image. With DAB, its density and the
/// verdict follow. Full features add the convex hull, and the intensity, edges and texture of each
/// nucleus and of a ring around it. docs/features.md defines them.
Table measure_nuclei(const Objects& nuclei, const Image& rgb, const MeasureOptions& options = {});

}  // namespace tilewave
