#include "tilewave/graph/lowering/components/tile_pieces.hpp"

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/core/union_find.hpp"

namespace tilewave::detail {
namespace {

using std::int32_t;
constexpr PixelFormat face_format{SampleType::int32};

/// Joins the runs of a slice to those that they touch in the one before, so many rows away.
void join_slices(std::span<const PieceRun> before, std::span<const PieceRun> here, int rows_away,
                 int reach, UnionFind& sets) {
  auto other = before.begin();
  for (const auto& [z, run, piece] : here) {
    const RasterKey begin = raster_key(run.first()) + rows_away * raster_key({0, 1}) - reach;
    const RasterKey end = begin + run.length() + reach + reach;
    while (other != before.end() && raster_key({other->run.end, other->run.y}) <= begin) ++other;
    for (auto next = other; next != before.end() && raster_key(next->run.first()) < end; ++next)
      sets.unite(piece, next->piece);
  }
}

Box inner_part(const Box& tile, Size volume) {
  return tile.grown({-1, -1, volume.depth > 1 ? -1 : 0});
}

bool lies_in(const Box& box, int32_t z, const Run& run) {
  return ((z - box.begin.z) | (box.end.z - 1 - z) | (run.y - box.begin.y) |
          (box.end.y - 1 - run.y) | (run.begin - box.begin.x) | (box.end.x - run.end)) >= 0;
}

}  // namespace

TilePieces::TilePieces(const ConstView& mask, Size volume, Connectivity connectivity,
                       Scratch& scratch) {
  const Box& tile = mask.box;
  std::vector<std::size_t> starts{0};
  int32_t in_slices = 0;
  for (auto z = static_cast<int32_t>(tile.begin.z); z < tile.end.z; ++z) {
    const Scratch::Scope scope(scratch);
    const Box slice{{tile.begin.x, tile.begin.y, z}, {tile.end.x, tile.end.y, z + 1}};
    const RunComponents flat = find_run_components(mask.part(slice), true, connectivity, scratch);
    if (runs.size() + flat.runs.size() > INT32_MAX)
      throw Error("label: a tile has too many runs; choose smaller tiles");
    runs.resize(runs.size() + flat.runs.size());
    std::transform(flat.runs.begin(), flat.runs.end(), flat.component.begin(),
                   runs.data() + starts.back(), [=](const Run& run, int32_t own) {
                     return PieceRun{z, run, in_slices + own};
                   });
    in_slices += flat.count;
    starts.push_back(runs.size());
  }
  const auto piece_of = scratch.array<int32_t>(in_slices);
  UnionFind sets(piece_of);
  const int reach = connectivity == Connectivity::eight ? 1 : 0;
  const auto slice = [&](std::size_t z) {
    return std::span(runs).subspan(starts[z], starts[z + 1] - starts[z]);
  };
  for (std::size_t z = 1; z + 1 < starts.size(); ++z) {
    for (int away = -reach; away <= reach; ++away)
      join_slices(slice(z - 1), slice(z), away, reach, sets);
  }

  const auto is_open = scratch.filled(sets.number_sets(), false);
  const Box inner = inner_part(tile, volume);
  for (auto& [z, run, piece] : runs) {
    piece = piece_of[piece];
    is_open[piece] |= !lies_in(inner, z, run);
  }
  Index closed_row = -1;
  for (const auto& [z, run, piece] : runs) {
    if (piece < std::ssize(group_of_piece)) continue;
    const Index row = z * volume.height + run.y;
    if (is_open[piece] || row != closed_row) groups.push_back({row * volume.width + run.begin});
    closed_row = is_open[piece] ? -1 : row;
    ++groups.back().pieces;
    group_of_piece.push_back(static_cast<int32_t>(groups.size() - 1));
  }
}

Faces::Faces(const Box& tile, Size volume) : tile_(tile), inner_(inner_part(tile, volume)) {
  for (const auto axis : {&Point::z, &Point::y, &Point::x}) {
    if (axis == &Point::z && volume.depth == 1) continue;
    for (const Index place : {tile.begin.*axis, tile.end.*axis - 1}) {
      Box& face = faces_.emplace_back(tile);
      face.begin.*axis = place;
      face.end.*axis = place + 1;
    }
  }
}

Index Faces::bytes() const {
  Index total = 0;
  for (const Box& face : faces_) total += face_format.bytes(face.size());
  return total;
}

void Faces::paint(const TilePieces& pieces, std::byte* stored) const {
  std::fill_n(stored, bytes(), std::byte{});
  std::vector<PieceRun> outer;
  std::copy_if(pieces.runs.begin(), pieces.runs.end(), std::back_inserter(outer),
               [&](const PieceRun& each) { return !lies_in(inner_, each.z, each.run); });
  for (const Box& face : faces_) {
    const View voxels = View::packed(stored, face, face_format);
    stored += face_format.bytes(face.size());
    for (const auto& [z, run, piece] : outer) {
      if (const Box part = intersection(run.box().moved({0, 0, z}), face); !part.empty())
        std::fill_n(voxels.part(part).row<int32_t>(0), part.width(),
                    pieces.group_of_piece[piece] + 1);
    }
  }
}

ConstView Faces::towards(const Box& other, const std::byte* stored) const {
  const Box near = intersection(tile_, other.grown({1, 1, 1}));
  auto face = faces_.begin();
  for (; !face->contains(near); ++face) stored += face_format.bytes(face->size());
  return ConstView::packed(stored, *face, face_format).part(near);
}

std::vector<std::pair<int32_t, int32_t>> touching_groups(const ConstView& own,
                                                         const ConstView& theirs,
                                                         Connectivity connectivity) {
  std::vector<std::pair<int32_t, int32_t>> pairs;
  for (int place = 0; place < 27; ++place) {
    const Point offset{place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1};
    const Index steps = offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
    const Box box = intersection(own.box, theirs.box.moved(offset));
    if (box.empty() || (steps > 1 && connectivity == Connectivity::four)) continue;
    const ConstView first = own.part(box);
    const ConstView second = theirs.placed_at(theirs.box.begin + offset).part(box);
    std::pair last{0, 0};
    for (Index z = 0; z < box.depth(); ++z) {
      for (Index y = 0; y < box.height(); ++y) {
        for (Index x = 0; x < box.width(); ++x) {
          const std::pair both{first.row<int32_t>(y, z)[x], second.row<int32_t>(y, z)[x]};
          if (both.first == 0 || both.second == 0 || both == last) continue;
          pairs.emplace_back(both.first - 1, both.second - 1);
          last = both;
        }
      }
    }
  }
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

}  // namespace tilewave::detail
