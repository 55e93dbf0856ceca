#include "tilewave/graph/lowering/regions/block_regions.hpp"

#include <numeric>
#include <unordered_map>
#include <utility>

#include "tilewave/graph/patterns/seam.hpp"

namespace tilewave::detail {
namespace {

std::vector<std::int32_t> joined(std::vector<std::int32_t> a, const std::vector<std::int32_t>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace

RegionFacts& RegionFacts::operator+=(const RegionFacts& other) {
  region.id += other.region.id;
  region.guide += other.region.guide;
  region.values += other.region.values;
  region.sum_x += other.region.sum_x;
  region.sum_y += other.region.sum_y;
  first = std::min(first, other.first);
  return *this;
}

void BlockRegions::add(const RegionFacts& here, const RegionFacts& whole) {
  const auto group = static_cast<std::int32_t>(groups_.size());
  members_.push_back({whole.region.guide, whole.first, group});
  groups_.push_back(here);
  parents_.push_back(group);
}

std::vector<std::byte> BlockRegions::summary() const {
  return as_sections(groups_, members_, sides[0], sides[1], sides[2], sides[3]);
}

BlockRegions::Sides BlockRegions::load(ConstBytes summary) {
  const auto first_group = static_cast<std::int32_t>(groups_.size());
  const auto first_member = static_cast<std::int32_t>(members_.size());
  SectionReader reader(summary);
  for (const RegionFacts& group : reader.next<RegionFacts>()) {
    parents_.push_back(static_cast<std::int32_t>(groups_.size()));
    groups_.push_back(group);
  }
  for (Member member : reader.next<Member>()) {
    member.group += first_group;
    if (member.choice >= 0) member.choice += first_member;
    members_.push_back(member);
  }
  Sides loaded;
  for (std::vector<std::int32_t>& side : loaded) {
    for (const std::int32_t member : reader.next<std::int32_t>())
      side.push_back(member + first_member);
  }
  return loaded;
}

std::int32_t BlockRegions::root(std::int32_t group) {
  while (parents_[group] != group) {
    parents_[group] = parents_[parents_[group]];
    group = parents_[group];
  }
  return group;
}

void BlockRegions::unite(std::int32_t a, std::int32_t b) {
  const std::int32_t one = root(members_[a].group);
  const std::int32_t other = root(members_[b].group);
  if (one == other) return;
  parents_[std::max(one, other)] = std::min(one, other);
  groups_[std::min(one, other)] += groups_[std::max(one, other)];
}

void BlockRegions::offer(std::int32_t member, std::int32_t neighbour) {
  Member& small = members_[member];
  const Member& other = members_[neighbour];
  if (small.whole.area >= min_size_ || other.first == small.first) return;
  if (small.choice >= 0) {
    const Member& chosen = members_[small.choice];
    if (chosen.first == other.first) return;
    const int order = tree_.compare(small.whole, other.whole, chosen.whole);
    if (order > 0 || (order == 0 && other.first > chosen.first)) return;
  }
  small.choice = neighbour;
}

/// A region that lies in several parts has a member in each, and all have its first pixel.
void BlockRegions::recognise_members(std::array<Sides, 4>& parts) {
  std::unordered_map<RasterKey, std::int32_t> known;
  std::vector<std::int32_t> same(members_.size());
  for (std::int32_t member = 0; member < std::ssize(members_); ++member) {
    same[member] = known.try_emplace(members_[member].first, member).first->second;
    if (same[member] == member) continue;
    unite(member, same[member]);
    if (const std::int32_t choice = std::exchange(members_[member].choice, -1); choice >= 0)
      offer(same[member], choice);
  }
  for (Sides& part : parts) {
    for (std::vector<std::int32_t>& side : part) {
      for (std::int32_t& member : side) member = same[member];
    }
  }
}

void BlockRegions::cross(const std::vector<std::int32_t>& before,
                         const std::vector<std::int32_t>& after) {
  if (pass_ == RegionPass::number) return;
  walk_seam(
      before.data(), after.data(), 1, std::ssize(after), [this](std::int32_t a, std::int32_t b) {
        if (pass_ == RegionPass::absorb) {
          offer(a, b);
          offer(b, a);
          return;
        }
        const std::int32_t one = root(members_[a].group);
        const std::int32_t other = root(members_[b].group);
        if (one != other && tree_.merges(groups_[one].region.guide, groups_[other].region.guide))
          unite(a, b);
      });
}

std::array<Index, 5> BlockRegions::join(const std::array<ConstBytes, 4>& parts) {
  std::array<Index, 5> starts{};
  std::array<Sides, 4> loaded;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    loaded.at(part) = load(parts.at(part));
    starts.at(part + 1) = std::ssize(groups_);
  }
  if (pass_ != RegionPass::sweep) recognise_members(loaded);
  const auto& [upper_left, upper_right, lower_left, lower_right] = loaded;
  cross(upper_left[right], upper_right[left]);
  cross(lower_left[right], lower_right[left]);
  cross(joined(upper_left[bottom], upper_right[bottom]), joined(lower_left[top], lower_right[top]));
  // A part is missing only beyond the image's border, where the sides are empty.
  sides[left] = joined(upper_left[left], lower_left[left]);
  sides[top] = joined(upper_left[top], upper_right[top]);
  sides[right] = joined(upper_right[right], lower_right[right]);
  sides[bottom] = joined(lower_left[bottom], lower_right[bottom]);
  return starts;
}

BlockRegions::Outcome BlockRegions::close() {
  // Those on the sides come first, then their choices, which a later offer must be weighed against.
  std::vector<std::int32_t> new_member(members_.size(), -1);
  std::vector<Member> kept;
  const auto keep = [&](std::int32_t member) {
    if (new_member[member] < 0) {
      new_member[member] = static_cast<std::int32_t>(kept.size());
      kept.push_back(members_[member]);
    }
    return new_member[member];
  };
  for (std::vector<std::int32_t>& side : sides) {
    for (std::int32_t& member : side) member = keep(member);
  }
  for (std::int32_t member = 0; member < std::ssize(members_); ++member) {
    if (new_member[member] >= 0 || members_[member].choice < 0) continue;
    unite(member, std::exchange(members_[member].choice, -1));
  }
  const std::size_t on_sides = kept.size();  // The loop adds more.
  for (std::size_t member = 0; member < on_sides; ++member) {
    if (kept[member].choice < 0) continue;
    const std::int32_t choice = keep(kept[member].choice);
    kept[member].choice = choice;
  }

  Outcome outcome{std::vector<std::int32_t>(groups_.size(), -1)};
  const auto number = [&](std::int32_t group) {
    std::int32_t& place = outcome.new_group[root(group)];
    if (place < 0) {
      place = static_cast<std::int32_t>(outcome.groups.size());
      outcome.groups.push_back(groups_[root(group)]);
    }
    return place;
  };
  for (Member& member : kept) member.group = number(member.group);
  outcome.open = std::ssize(outcome.groups);
  for (std::int32_t group = 0; group < std::ssize(groups_); ++group)
    outcome.new_group[group] = number(group);
  members_ = std::move(kept);
  groups_.assign(outcome.groups.begin(), outcome.groups.begin() + outcome.open);
  parents_.resize(groups_.size());
  std::iota(parents_.begin(), parents_.end(), 0);
  return outcome;
}

}  // namespace tilewave::detail
