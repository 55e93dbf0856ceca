#include "tilewave/graph/lowering/components/component_summary.hpp"

#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/core/union_find.hpp"

namespace tilewave::detail {
namespace {

constexpr std::int32_t not_in_summary = -1;

void take_verdicts(std::span<const ComponentFacts> verdicts, std::span<const std::int32_t> places,
                   std::span<ComponentFacts> facts) {
  for (std::size_t component = 0; component < facts.size(); ++component) {
    if (places[component] != not_in_summary) facts[component] = verdicts[places[component]];
  }
}

void unite_across_seam(const std::vector<Contact>& near, const std::vector<Contact>& far,
                       std::int32_t reach, UnionFind& sets) {
  auto first = far.begin();
  for (const Contact& contact : near) {
    while (first != far.end() && first->end + reach <= contact.begin) ++first;
    for (auto other = first; other != far.end() && other->begin < contact.end + reach; ++other) {
      sets.unite(contact.component, other->component);
    }
  }
}

}  // namespace

Summary Summary::load(ConstBytes stored) {
  SectionReader reader(stored);
  const auto components = reader.next<ComponentFacts>();
  Summary summary{{components.begin(), components.end()}};
  for (std::vector<Contact>& side : summary.sides) {
    const auto contacts = reader.next<Contact>();
    side.assign(contacts.begin(), contacts.end());
  }
  return summary;
}

void Summary::touch(Side side, const Contact& contact) {
  std::vector<Contact>& contacts = sides.at(side);
  if (!contacts.empty() && contacts.back().end == contact.begin &&
      contacts.back().component == contact.component) {
    contacts.back().end = contact.end;
  } else {
    contacts.push_back(contact);
  }
}

TileComponents::TileComponents(const RunComponents& components, const Box& tile,
                               const ConstView* seeds, Scratch& scratch)
    : found(components),
      facts(scratch.filled(found.count, ComponentFacts{})),
      tile_(tile),
      place_in_summary_(scratch.filled(found.count, not_in_summary)) {
  for (std::size_t index = 0; index < found.runs.size(); ++index) {
    const Run& run = found.runs[index];
    const bool seeded =
        seeds != nullptr && bits::any(seeds->row<Word>(run.y - tile.begin.y),
                                      run.begin - tile.begin.x, run.end - tile.begin.x);
    facts[found.component[index]].add(
        {run.length(), raster_key(run.first()), run.begin, run.end, run.y + 1, seeded ? 1 : 0});
  }
  for (std::int32_t component = 0; component < found.count; ++component) {
    if (facts[component].touches_a_side_of(tile)) place_in_summary_[component] = in_summary_++;
  }
}

Summary TileComponents::summary() const {
  Summary summary;
  std::copy_if(facts.begin(), facts.end(), std::back_inserter(summary.components),
               [&](const ComponentFacts& part) { return part.touches_a_side_of(tile_); });
  for (std::size_t index = 0; index < found.runs.size(); ++index) {
    const Run& run = found.runs[index];
    const std::int32_t place = place_in_summary_[found.component[index]];
    if (run.y == tile_.begin.y) summary.touch(top_side, {run.begin, run.end, place});
    if (run.y + 1 == tile_.end.y) summary.touch(bottom_side, {run.begin, run.end, place});
    if (run.begin == tile_.begin.x) summary.touch(left_side, {run.y, run.y + 1, place});
    if (run.end == tile_.end.x) summary.touch(right_side, {run.y, run.y + 1, place});
  }
  return summary;
}

void TileComponents::complete(std::span<const ComponentFacts> verdicts) {
  ensure(verdicts.size() == in_summary_, "a tile's components have changed");
  take_verdicts(verdicts, place_in_summary_, facts);
}

SummaryJoin::SummaryJoin(std::vector<Summary> children, Index columns, Connectivity connectivity)
    : children_(std::move(children)), columns_(columns), first_component_{0} {
  for (const Summary& child : children_) {
    first_component_.push_back(first_component_.back() +
                               static_cast<std::int32_t>(child.components.size()));
  }
  // A seam runs along the whole block, so it also joins regions that meet only at a corner.
  set_.resize(first_component_.back());
  UnionFind sets(set_);
  const Index rows = std::ssize(children_) / columns;
  const std::int32_t reach = connectivity == Connectivity::eight ? 1 : 0;
  for (Index row = 1; row < rows; ++row) {
    unite_across_seam(line(bottom_side, row - 1), line(top_side, row), reach, sets);
  }
  for (Index column = 1; column < columns; ++column) {
    unite_across_seam(line(right_side, column - 1), line(left_side, column), reach, sets);
  }
  facts_.resize(sets.number_sets());
  auto set = set_.begin();
  for (const Summary& child : children_) {
    for (const ComponentFacts& component : child.components) facts_[*set++].add(component);
  }

  place_in_summary_.assign(facts_.size(), not_in_summary);
  const std::array<Index, 4> outermost{0, rows - 1, 0, columns - 1};
  for (const Side side : {top_side, bottom_side, left_side, right_side}) {
    for (const Contact& contact : line(side, outermost.at(side))) {
      const std::int32_t joined = set_[contact.component];
      std::int32_t& place = place_in_summary_[joined];
      if (place == not_in_summary) {
        place = static_cast<std::int32_t>(summary_.components.size());
        summary_.components.push_back(facts_[joined]);
      }
      summary_.touch(side, {contact.begin, contact.end, place});
    }
  }
}

/// One side of all children in a row, or in a column.
std::vector<Contact> SummaryJoin::line(Side side, Index position) const {
  const bool is_row = side == top_side || side == bottom_side;
  std::vector<Contact> contacts;
  for (Index child = 0; child < std::ssize(children_); ++child) {
    if ((is_row ? child / columns_ : child % columns_) != position) continue;
    for (const Contact& contact : children_[child].sides.at(side)) {
      contacts.push_back({contact.begin, contact.end, first_component_[child] + contact.component});
    }
  }
  return contacts;
}

void SummaryJoin::complete(std::span<const ComponentFacts> verdicts) {
  take_verdicts(verdicts, place_in_summary_, facts_);
}

std::vector<ComponentFacts> SummaryJoin::verdicts_for(Index child) const {
  std::vector<ComponentFacts> verdicts;
  for (auto member = first_component_[child]; member < first_component_[child + 1]; ++member) {
    verdicts.push_back(facts_[set_[member]]);
  }
  return verdicts;
}

}  // namespace tilewave::detail
