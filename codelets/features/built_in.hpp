#pragma once

#include "tilewave/codelets/features/feature.hpp"

namespace tilewave::detail {

/// Throws a `UsageError` that lists the names.
const Feature& feature_named(const std::string& name);

/// One task measures them all.
Table measure_features(const std::string& name, const Objects& objects, const Image& image,
                       const std::vector<const Feature*>& chosen, const MeasureOptions& options);

}  // namespace tilewave::detail
