#pragma once

#include "tilewave/graph/lowering/step.hpp"

namespace tilewave::detail {

/// Adds the steps of a whole plan. It opens the output files, but submits nothing.
void lower(const Plan& plan, RunContext& run, Schedule& schedule);

// Each pattern is lowered once, in a file of its own.

/// `sites` are those of a fused group. Its nodes in `results` are used outside it.
void lower_fused(const std::vector<Site>& sites, const std::vector<Port*>& results, Schedule&);
/// `source` is null unless the input comes straight from it.
void lower_warp(const Site&, const Warp&, const Read* source, Schedule&);
void lower_gate(const Site&, const Gate&, int cells_phase, Schedule&);

void lower(const Site&, const Read&, Schedule&);
void lower(const Site&, const Reduce&, Schedule&);
void lower(const Site&, const Gather&, Schedule&);
void lower(const Site&, const Wavefront&, Schedule&);
void lower(const Site&, const ComponentFilter&, Schedule&);
void lower(const Site&, const FindObjects&, Schedule&);
void lower(const Site&, const LocalObjects&, Schedule&);
void lower(const Site&, const ObjectFilter&, Schedule&);
void lower(const Site&, const ObjectTransform&, Schedule&);
void lower(const Site&, const Measure&, Schedule&);
void lower(const Site&, const Paint&, Schedule&);
void lower(const Site&, const LineSweep&, Schedule&);
void lower(const Site&, const MergeTree&, Schedule&);
void lower(const Site&, const PaintRegions&, Schedule&);
void lower(const Site&, const MeasureRegions&, Schedule&);
void lower(const Site&, const EndRound&, Schedule&);
void lower(const Site&, const CollectImage&, Schedule&);
void lower(const Site&, const CollectStatistic&, Schedule&);
void lower(const Site&, const Summarise&, Schedule&);
void lower(const Site&, const SummariseGroups&, Schedule&);
void lower(const Site&, const WriteTable&, Schedule&);
void lower_picture(const Site&, const std::filesystem::path&, Schedule&);
void lower_volume(const Site&, const std::filesystem::path&, Schedule&);
void lower_pyramid(const Site&, const std::filesystem::path&, Schedule&);

/// The one value that a wavefront must end with, given these windows of its inputs.
std::optional<Pixel> final_value(const Wavefront& wavefront, std::span<const Window> inputs);

/// For a wavefront or a filter on components.
void lower_with_ghost(const Site& site, Index ghost, Schedule& schedule);

}  // namespace tilewave::detail
