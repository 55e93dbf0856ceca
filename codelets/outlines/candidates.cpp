#include "tilewave/codelets/outlines/candidates.hpp"

#include <utility>

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {
namespace {

/// The outlines of so many seeds stay in the cache while they are followed.
constexpr std::size_t seeds_at_once = 1024;
/// What the lists take in dense tissue. More comes from the heap.
constexpr Index usual_bytes_per_pixel = 4;

}  // namespace

Candidates::Candidates(const StarGeometry& geometry, double min_score, const ConstView& seeds,
                       FitOutlines fit, Scratch& scratch)
    : geometry_(geometry),
      min_score_(min_score),
      seeds_(seeds),
      fit_(std::move(fit)),
      usual_room_(scratch.array<std::byte>(usual_bytes_per_pixel * seeds.box.size().pixels())) {
  const Index count = divide_up(seeds.width(), block_side) * divide_up(seeds.height(), block_side);
  blocks_.reserve(count);
  for (Index block = 0; block < count; ++block) blocks_.emplace_back(&memory_);
}

Index Candidates::reach(const StarGeometry& geometry) {
  return deepest * geometry.rivalry() + moves * geometry.longest_move() + geometry.rays().reach;
}

template <class Visit>
void Candidates::for_each_block(const Box& box, Visit visit) {
  const Box own = intersection(box, seeds_.box).moved(Point{} - seeds_.box.begin);
  const Index columns = divide_up(seeds_.width(), block_side);
  for (Index y = own.begin.y / block_side; y * block_side < own.end.y; ++y) {
    for (Index x = own.begin.x / block_side; x * block_side < own.end.x; ++x) {
      visit(blocks_[y * columns + x], Point{x * block_side, y * block_side});
    }
  }
}

/// Of a plateau, only the corners towards the top left count.
void Candidates::add_seeds(const Box& box, std::vector<Point>& points) const {
  for (Index y = box.begin.y; y < box.end.y; ++y) {
    const Word* row = seeds_.row<Word>(y);
    Word left = bits::extract(row, box.begin.x, box.width());
    if (y > 0) left &= ~bits::extract(seeds_.row<Word>(y - 1), box.begin.x, box.width());
    for (; left != 0; left &= left - 1) {
      const Index x = box.begin.x + bits::first_one(left);
      if (x == 0 || !bits::test(row, x - 1)) points.push_back(seeds_.box.begin + Point{x, y});
    }
  }
}

Candidates::Block& Candidates::block_at(Point pixel) {
  const Point at = pixel - seeds_.box.begin;
  return blocks_[at.y / block_side * divide_up(seeds_.width(), block_side) + at.x / block_side];
}

std::vector<std::int32_t> Candidates::fit_around(std::span<const Point> points, bool for_judging) {
  std::vector<std::int32_t> places;
  std::vector<Point> centres;
  places.reserve(points.size());
  centres.reserve(points.size());
  for (const Point point : points) {
    Block& block = block_at(point);
    block.fit_of_pixel.resize(block_side * block_side);
    std::uint16_t& known =
        block
            .fit_of_pixel[(point.y & (block_side - 1)) * block_side + (point.x & (block_side - 1))];
    const auto lacks_outline = [&](std::int32_t place) {
      return place < first_with_outline_ && !fits_[place].is_judged;
    };
    if (known == 0 || (for_judging && lacks_outline(block.fits[known - 1]))) {
      block.fits.reserve(block_side);
      block.fits.push_back(static_cast<std::int32_t>(fits_.size() + centres.size()));
      known = static_cast<std::uint16_t>(block.fits.size());
      centres.push_back(point);
    }
    places.push_back(block.fits[known - 1]);
  }
  if (centres.empty()) return places;
  const std::size_t first = fits_.size() - first_with_outline_;
  outlines_.resize(std::max(outlines_.size(), first + centres.size()));
  const auto outlines = std::span(outlines_).subspan(first, centres.size());
  fit_(centres, outlines);
  geometry_.move_to_centroids(outlines, centres);
  for (const Point moved : centres) {
    const Point next =
        min_per_axis(max_per_axis(seeds_.box.begin, moved), seeds_.box.end - Point{1, 1, 1});
    fits_.push_back({static_cast<std::int32_t>(next.x), static_cast<std::int32_t>(next.y), false});
  }
  return places;
}

void Candidates::follow(std::vector<Point> points) {
  first_with_outline_ = static_cast<std::int32_t>(fits_.size());
  for (int move = 0; move < moves; ++move) {
    auto point = points.begin();
    for (const std::int32_t place : fit_around(points, false))
      *point++ = {fits_[place].next_x, fits_[place].next_y};
  }
  auto point = points.begin();
  for (const std::int32_t place : fit_around(points, true)) {
    const Point centre = *point++;
    if (std::exchange(fits_[place].is_judged, true)) continue;
    const std::optional<Star> star =
        geometry_.star_of(centre, outlines_[place - first_with_outline_], min_score_);
    if (!star) continue;
    candidates_.push_back({*star});
    block_at(centre).members.push_back({static_cast<std::int32_t>(centre.x),
                                        static_cast<std::int32_t>(centre.y), &candidates_.back()});
  }
}

void Candidates::search(const Box& box) {
  if (widest_search_.contains(box)) return;
  if (box.contains(widest_search_) || widest_search_.empty()) widest_search_ = box;
  const Index journey = moves * geometry_.longest_move();
  std::vector<Point> seeds;
  for_each_block(box.grown({journey, journey}), [&](Block& block, Point corner) {
    if (std::exchange(block.is_searched, true)) return;
    add_seeds(intersection(Box::at(corner, {block_side, block_side}), Box::of(seeds_.box.size())),
              seeds);
    if (seeds.size() >= seeds_at_once) follow(std::exchange(seeds, {}));
  });
  if (!seeds.empty()) follow(std::move(seeds));
}

void Candidates::within(const Box& box, std::vector<Candidate*>& found) {
  search(box);
  std::size_t count = 0;
  for_each_block(box, [&](const Block& block, Point) {
    if (found.size() < count + block.members.size()) found.resize(2 * count + block.members.size());
    for (const auto& [x, y, candidate] : block.members) {
      found[count] = candidate;
      // It is negative if any of them is, which a branch could not foresee.
      const Index outside =
          (x - box.begin.x) | (box.end.x - 1 - x) | (y - box.begin.y) | (box.end.y - 1 - y);
      count += outside >= 0 ? 1 : 0;
    }
  });
  found.resize(count);
}

void Candidates::list_rivals(Candidate& candidate) {
  const Star& star = candidate.star;
  within(Box::at(star.centre, {1, 1}).grown({geometry_.rivalry(), geometry_.rivalry()}), near_);
  candidate.first_rival = static_cast<std::int32_t>(rivals_.size());
  for (Candidate* other : near_) {
    if (!other->star.outranks(star) || !geometry_.exclude_each_other(star, other->star)) continue;
    rivals_.push_back(other);
    ++candidate.rival_count;
  }
}

bool Candidates::is_kept(Candidate& candidate, int depth) {
  if (depth == 0) return true;
  if (candidate.verdicts[depth] == 0) {
    if (candidate.first_rival < 0) list_rivals(candidate);
    bool is_excluded = false;
    for (std::int32_t rival = 0; rival < candidate.rival_count && !is_excluded; ++rival)
      is_excluded = is_kept(*rivals_[candidate.first_rival + rival], depth - 1);
    candidate.verdicts[depth] = is_excluded ? -1 : 1;
  }
  return candidate.verdicts[depth] > 0;
}

}  // namespace tilewave::detail
