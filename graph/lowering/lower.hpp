#pragma once

#include "tilewave/graph/execution/step.hpp"

namespace tilewave {
struct BlockObjects;
struct CompareObjects;
struct ComponentFilter;
struct FindObjects;
struct Gate;
struct Gather;
struct GatherRows;
struct LineSweep;
struct LocalObjects;
struct MapRows;
struct Measure;
struct MeasureRegions;
struct MergeTree;
struct NearRows;
struct ObjectFilter;
struct ObjectTransform;
struct ObjectsFromLabels;
struct ObjectsWithRows;
struct Paint;
struct PaintRegions;
struct Reduce;
struct ReshapeObjects;
struct Warp;
struct Wavefront;
}  // namespace tilewave

namespace tilewave::detail {

struct LabelPieces;

/// Adds the steps of a whole plan. It opens the output files, but submits nothing.
void lower(const Plan& plan, RunContext& run, Schedule& schedule);

/// `sites` are those of a fused group. Its nodes in `results` are used outside it.
void lower_fused(const std::vector<Site>& sites, const std::vector<Port*>& results, Schedule&);

// Each other pattern is lowered once, in the folder of its kind.
void lower(const Site&, const Read&, Schedule&);
void lower(const Site&, const EndRound&, Schedule&);
void lower(const Site&, const Warp&, Schedule&);
void lower(const Site&, const Gate&, Schedule&);
void lower(const Site&, const Reduce&, Schedule&);
void lower(const Site&, const Gather&, Schedule&);
void lower(const Site&, const Wavefront&, Schedule&);
void lower(const Site&, const ComponentFilter&, Schedule&);
void lower(const Site&, const FindObjects&, Schedule&);
void lower(const Site&, const LabelPieces&, Schedule&);
void lower(const Site&, const LocalObjects&, Schedule&);
void lower(const Site&, const ObjectFilter&, Schedule&);
void lower(const Site&, const ObjectTransform&, Schedule&);
void lower(const Site&, const Measure&, Schedule&);
void lower(const Site&, const Paint&, Schedule&);
void lower(const Site&, const MapRows&, Schedule&);
void lower(const Site&, const ObjectsWithRows&, Schedule&);
void lower(const Site&, const NearRows&, Schedule&);
void lower(const Site&, const GatherRows&, Schedule&);
void lower(const Site&, const CompareObjects&, Schedule&);
void lower(const Site&, const ReshapeObjects&, Schedule&);
void lower(const Site&, const ObjectsFromLabels&, Schedule&);
void lower(const Site&, const BlockObjects&, Schedule&);
void lower(const Site&, const LineSweep&, Schedule&);
void lower(const Site&, const MergeTree&, Schedule&);
void lower(const Site&, const PaintRegions&, Schedule&);
void lower(const Site&, const MeasureRegions&, Schedule&);
void lower(const Site&, const CollectImage&, Schedule&);
void lower(const Site&, const CollectStatistic&, Schedule&);
void lower(const Site&, const CollectRows&, Schedule&);
void lower(const Site&, const Summarise&, Schedule&);
void lower(const Site&, const WriteImage&, Schedule&);
void lower(const Site&, const WriteTable&, Schedule&);

}  // namespace tilewave::detail
