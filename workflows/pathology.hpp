#pragma once

// Nuclei, cohorts and microarrays, and the operations on stains and tissue.

#include "tilewave/codelets/features/stained.hpp"
#include "tilewave/codelets/outlines/outlines.hpp"
#include "tilewave/codelets/stain/deconvolve.hpp"
#include "tilewave/codelets/stain/normalise.hpp"
#include "tilewave/codelets/tissue/tissue.hpp"
#include "tilewave/workflows/cores/cores.hpp"
#include "tilewave/workflows/nuclei/cohort/cohort.hpp"
#include "tilewave/workflows/nuclei/fields.hpp"
#include "tilewave/workflows/nuclei/fluorescence/levels.hpp"
#include "tilewave/workflows/nuclei/nuclei.hpp"
#include "tilewave/workflows/nuclei/plan.hpp"
#include "tilewave/workflows/synthetic_slide.hpp"
