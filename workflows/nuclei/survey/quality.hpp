#pragma once

#include "tilewave/workflows/nuclei/survey/survey.hpp"

namespace tilewave::detail {

/// The share of the tissue that is blurred or under pen, and its stains' strength, by the names of
/// their columns. What the slide cannot tell is NaN. docs/quality.md has the rules.
std::vector<std::pair<std::string, double>> judge_quality(const Survey& survey,
                                                          const Raster& sample, SecondStain second);

}  // namespace tilewave::detail
