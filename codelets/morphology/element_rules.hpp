#pragma once

#include "tilewave/codelets/filters/taps.hpp"
#include "tilewave/codelets/morphology/element.hpp"
#include "tilewave/graph/operation.hpp"

/// A structuring element as the parameters of an operation.
namespace tilewave::detail {

std::vector<Parameter> element_parameters(const std::string& usual_shape);
Arguments arguments_of(const StructuringElement& element);

/// The call's shape, or nothing if it gives its own element.
std::string shape_of(const Call& call);
/// For a shape whose slices are a square with corners cut off: the limit on |dx| + |dy|.
std::optional<Index> diagonal_of(const Call& call);
/// At most 65,535.
Taps element_taps(const Call& call);

}  // namespace tilewave::detail
