#pragma once

#include "tilewave/workflows/nuclei/cohort/failures.hpp"
#include "tilewave/workflows/nuclei/cohort/summary.hpp"

namespace tilewave::detail {

/// The text of index.html, which needs no other file.
std::string index_page(const std::vector<SlideRecord>& slides,
                       const std::vector<Failure>& failures);

/// index.html, or tilewave-index.html where that is someone else's.
std::filesystem::path index_file_in(const std::filesystem::path& directory);

}  // namespace tilewave::detail
