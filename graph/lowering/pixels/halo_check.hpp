#pragma once

#include "tilewave/graph/patterns/stencil.hpp"

namespace tilewave::detail {

/// Runs a stencil's CPU kernel, and throws a `UsageError` if it would show seams. It runs on the
/// whole box with low values beyond the halo, and again on each quarter with high ones there. A
/// sound kernel gives the same pixels both times.
void run_checking_halo(const std::string& name, const Stencil& stencil, const KernelCall& call);

}  // namespace tilewave::detail
