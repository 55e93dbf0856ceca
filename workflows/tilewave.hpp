#pragma once

// The public API is what this header declares outside the namespace tilewave::detail.

#include "tilewave/codelets/components/components.hpp"
#include "tilewave/codelets/geometry/geometry.hpp"
#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/objects/features.hpp"
#include "tilewave/codelets/objects/objects.hpp"
#include "tilewave/codelets/point/arithmetic.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"
#include "tilewave/codelets/tissue/tissue.hpp"
#include "tilewave/codelets/wavefront/reconstruct.hpp"
#include "tilewave/core/bits.hpp"
#include "tilewave/graph/operation.hpp"
#include "tilewave/graph/runtime.hpp"
#include "tilewave/io/save.hpp"
#include "tilewave/workflows/calibration.hpp"
#include "tilewave/workflows/nuclei/nuclei.hpp"
#include "tilewave/workflows/nuclei/plan.hpp"
#include "tilewave/workflows/synthetic_slide.hpp"
