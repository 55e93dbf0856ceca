#pragma once

#include "tilewave/codelets/features/feature.hpp"
#include "tilewave/graph/fields.hpp"

namespace tilewave {

const Fields<MeasureOptions>& measure_fields();

/// The columns of `measure` on the grey of an 8-bit RGB image. With DAB, its density and the
/// verdict follow. Then come the chosen features. docs/features.md defines them.
Table measure_nuclei(const Objects& nuclei, const Image& rgb, const MeasureOptions& options = {});

}  // namespace tilewave
