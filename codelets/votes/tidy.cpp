#include "tilewave/codelets/votes/tidy.hpp"

#include "tilewave/codelets/votes/maps.hpp"
#include "tilewave/core/objects/run_components.hpp"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {
namespace {

/// Most objects have one run in each row, which touches that of the row above.
bool is_one_stack(Object runs) {
  return std::adjacent_find(runs.begin(), runs.end(), [](const Run& above, const Run& run) {
           return run.y != above.y + 1 || run.begin >= above.end || run.end <= above.begin;
         }) == runs.end();
}

void assign_run(const View& mask, const Run& run, bool value) {
  const Point corner = mask.box.begin;
  bits::assign(mask.row<Word>(run.y - corner.y), run.begin - corner.x, run.end - corner.x, value);
}

void keep_largest_part(const View& mask, Scratch& scratch) {
  const RunComponents parts = find_run_components(mask, true, Connectivity::four, scratch);
  const std::span<Index> areas = scratch.filled<Index>(parts.count, 0);
  for (std::size_t run = 0; run < parts.runs.size(); ++run)
    areas[parts.component[run]] += parts.runs[run].length();
  const auto largest = std::max_element(areas.begin(), areas.end()) - areas.begin();
  for (std::size_t run = 0; run < parts.runs.size(); ++run)
    assign_run(mask, parts.runs[run], parts.component[run] == largest);
}

bool has_a_pixel_inside(const Run& run, const ConstView& maps) {
  const std::uint8_t* pixels = maps.part(run.box()).row<std::uint8_t>(0);
  for (Index x = 0; x < run.length(); ++x) {
    if (pixels[x * map_channels + inside_map] >= least_inside) return true;
  }
  return false;
}

void fill_empty_holes(const View& mask, const ConstView& maps, Scratch& scratch) {
  const RunComponents gaps = find_run_components(mask, false, Connectivity::eight, scratch);
  const std::span<bool> is_filled = scratch.filled(gaps.count, true);
  const Box inner = mask.box.grown({-1, -1});
  for (std::size_t run = 0; run < gaps.runs.size(); ++run) {
    if (!inner.contains(gaps.runs[run].box()) || has_a_pixel_inside(gaps.runs[run], maps))
      is_filled[gaps.component[run]] = false;
  }
  for (std::size_t run = 0; run < gaps.runs.size(); ++run)
    assign_run(mask, gaps.runs[run], is_filled[gaps.component[run]]);
}

}  // namespace

void tidy_object(std::vector<Run>& runs, const ConstView& maps, Scratch& scratch) {
  if (is_one_stack(runs)) return;
  const Scratch::Scope scope(scratch);
  const View mask = scratch.image(box_of(runs), binary_format);
  std::fill_n(mask.data, mask.plane_stride, std::byte{});
  for (const Run& run : runs) assign_run(mask, run, true);
  keep_largest_part(mask, scratch);
  fill_empty_holes(mask, maps, scratch);
  const Object whole = find_run_components(mask, true, Connectivity::four, scratch).runs;
  runs.assign(whole.begin(), whole.end());
}

}  // namespace tilewave::detail
