#pragma once

#include "tilewave/graph/table_summary.hpp"
#include "tilewave/workflows/nuclei/report/identity.hpp"
#include "tilewave/workflows/nuclei/survey/selection.hpp"

/// The figures that stand for a set of nuclei: a slide's, a class's or an annotation's.
namespace tilewave::detail {

/// Whether a column says where a nucleus is, and so nothing of the slide.
bool is_position(const std::string& column);
/// Whether it is a measurement with a spread, and neither that nor a verdict.
bool is_measurement(const std::string& column);

/// The summary is of a table from `for_signatures`.
Json signature_of(const TableSummary& summary, double tissue_mm2);

/// These have for each its names, its area and its signature: as CSV, and as a list of objects.
std::string per_annotation_table(const AnnotationMap& map, const std::vector<AnnotatedArea>& areas,
                                 const std::vector<TableSummary>& summaries);
Json signatures_by_class(const AnnotationMap& map, const std::vector<AnnotatedArea>& areas,
                         const std::vector<TableSummary>& summaries);

/// CSV with a row for each core, from the summary of its nuclei.
std::string per_core_table(const std::vector<Core>& cores,
                           const std::vector<TableSummary>& summaries);

}  // namespace tilewave::detail
