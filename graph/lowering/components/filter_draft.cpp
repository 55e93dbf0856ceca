#include "tilewave/graph/lowering/components/filter_draft.hpp"

#include "tilewave/core/sections.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

namespace tilewave::detail {

FilterDraft FilterDraft::make(const ComponentFilter& filter, const ConstView& mask,
                              const TileComponents& components, Scratch& scratch) {
  enum class Fate : std::uint8_t { kept, inverted, open };
  const RunComponents& found = components.found;
  const auto fates = scratch.array<Fate>(found.count);
  std::span<const std::int32_t> large;
  for (std::int32_t component = 0; component < found.count; ++component) {
    const ComponentFacts& facts = components.facts[component];
    if (!facts.touches_a_side_of(mask.box)) {
      fates[component] = filter.keep(facts.component()) ? Fate::kept : Fate::inverted;
    } else if (2 * facts.area > mask.box.size().pixels()) {
      fates[component] = Fate::kept;
      large = scratch.filled(1, components.place_in_summary(component));
    } else {
      fates[component] = Fate::open;
    }
  }

  const Index bytes = binary_format.bytes(mask.box.size());
  const auto words = scratch.filled<Word>(bytes / Index{sizeof(Word)}, 0);
  const View pixels = View::packed(std::as_writable_bytes(words).data(), mask.box, binary_format);
  copy_pixels(mask, pixels);
  const auto open = scratch.array<OpenRun>(bytes / Index{sizeof(OpenRun)});
  std::size_t count = 0;
  for (std::size_t index = 0; index < found.runs.size(); ++index) {
    const std::int32_t component = found.component[index];
    if (fates[component] == Fate::inverted) {
      invert_run(filter, found.runs[index], pixels);
    } else if (fates[component] == Fate::open) {
      if (count == open.size()) return {};
      open[count++] = {found.runs[index], components.place_in_summary(component)};
    }
  }
  return {words, open.first(count), large};
}

FilterDraft FilterDraft::load(ConstBytes stored) {
  SectionReader reader(stored);
  return {reader.next<Word>(), reader.next<OpenRun>(), reader.next<std::int32_t>()};
}

bool FilterDraft::complete(const ComponentFilter& filter, std::span<const ComponentFacts> verdicts,
                           const View& output) const {
  const auto is_kept = [&](std::int32_t place) { return filter.keep(verdicts[place].component()); };
  if (pixels.empty() || !std::all_of(presumed.begin(), presumed.end(), is_kept)) return false;
  copy_pixels(ConstView::packed(std::as_bytes(pixels).data(), output.box, binary_format), output);
  for (const auto& [run, place] : open_runs) {
    if (!is_kept(place)) invert_run(filter, run, output);
  }
  return true;
}

}  // namespace tilewave::detail
