#pragma once

#include "tilewave/graph/node.hpp"
#include "tilewave/graph/patterns.hpp"

namespace tilewave::detail {

/// A table of objects with more columns, which the same task fills. The kernels of `more` see only
/// `images`, and get whole rows, whose earlier columns are filled.
Table with_columns(const Table& table, const Measure& more, const std::vector<Image>& images = {});

}  // namespace tilewave::detail
