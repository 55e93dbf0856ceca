#pragma once

#include "tilewave/graph/execution/step.hpp"

/// One way to write for each kind of `ImageSink`.
namespace tilewave::detail {

void lower_sink(const Site&, const std::filesystem::path&, const WholeImageSink&, Schedule&);
void lower_sink(const Site&, const std::filesystem::path&, const RowSink&, Schedule&);
void lower_sink(const Site&, const std::filesystem::path&, const PyramidSink&, Schedule&);
void lower_sink(const Site&, const std::filesystem::path&, const ChunkSink&, Schedule&);

}  // namespace tilewave::detail
