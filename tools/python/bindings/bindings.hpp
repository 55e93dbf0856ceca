#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <tilewave/extend.hpp>
#include <tilewave/tilewave.hpp>

/// The module tilewave._core, which only the package itself uses.
namespace tilewave::python {

namespace nb = nanobind;

/// Slices, rows, columns and channels. The last two lie without gaps.
using Pixels = nb::ndarray<nb::ro, nb::ndim<4>, nb::device::cpu>;

View view_of(const Pixels& pixels);
/// It takes over the pixels.
nb::object array_of(Raster pixels);
SampleType type_named(const std::string& name);

/// Any thread may copy it, and let go of it.
std::shared_ptr<nb::object> shared(nb::object object);

void bind_nodes(nb::module_& module);
void bind_running(nb::module_& module);

}  // namespace tilewave::python
