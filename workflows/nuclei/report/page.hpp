#pragma once

#include "tilewave/workflows/nuclei/report/overlay.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"

namespace tilewave::detail {

/// The text of report.html, which needs no other file and no script.
std::string report_page(const Json& record, const TableSummary& summary, const Overlay& overlay);

}  // namespace tilewave::detail
