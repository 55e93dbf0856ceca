#pragma once

#include <mustache.hpp>

#include "tilewave/core/pixels/raster.hpp"

/// What the two pages share. Mustache escapes every value in two braces.
namespace tilewave::detail {

using List = kainjow::mustache::list;
using Values = kainjow::mustache::object;

/// To three digits, or to a whole number.
std::string rounded(double value);
std::string jpeg_in_base64(const Raster& pixels);

}  // namespace tilewave::detail
