#pragma once

#include "tilewave/workflows/nuclei/options.hpp"

/// The options that can change a slide's results. The command line, the checks, `report.json` and
/// the key of `resume` all follow from these lists.
namespace tilewave {

/// Those that decide where a slide's work lies, and so its plan.
const Fields<NucleiOptions>& survey_fields();
/// Those of the stains and the features.
const Fields<NucleiOptions>& analysis_fields();
/// Those that only this method heeds.
const Fields<NucleiOptions>& method_fields(NucleiMethod method);

}  // namespace tilewave
