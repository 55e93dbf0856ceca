#include "tilewave/graph/lowering/regions/tile_regions.hpp"
#include "tilewave/graph/patterns/merge_tree.hpp"

#include <numeric>
#include <unordered_map>
#include <utility>

namespace tilewave::detail {
namespace {

/// A row's sums fit side by side in one word.
constexpr int sum_bits = 21;
static_assert(MergeTree::largest_tile * 255 < 1 << sum_bits);

/// Where a run begins, with the sums of the row's pixels before it.
struct RunStart {
  Index x;
  Word guide;
  Word values;
};

/// Returns the number of runs, after which it puts the row's end. Runs are short, and a loop for
/// each would be mispredicted.
template <int Channels>
Index find_runs(const std::int32_t* labels, const std::uint8_t* guide, const std::uint8_t* values,
                Index width, RunStart* starts) {
  RunStart here{};
  Index count = 0;
  for (std::int32_t last = ~labels[0]; here.x < width; ++here.x) {
    starts[count] = here;
    count += std::exchange(last, labels[here.x]) != labels[here.x] ? 1 : 0;
    for (int channel = 0; channel < Channels; ++channel) {
      here.guide += Word{guide[here.x * Channels + channel]} << channel * sum_bits;
      here.values += Word{values[here.x * Channels + channel]} << channel * sum_bits;
    }
  }
  starts[count] = here;
  return count;
}

void add_run(Index length, Word sums, ColourSums& shade) {
  shade.area += length;
  for (int channel = 0; channel < ColourSums::most_channels; ++channel)
    shade.sums[channel] += static_cast<Index>(sums >> channel * sum_bits & ((1 << sum_bits) - 1));
}

/// Drops most repeats; the rest cost only time.
class ContactList {
 public:
  void add(std::int32_t from, std::int32_t to) {
    TileRegions::Contact& recent = recent_[(from * 0x9E3779B1U + to * 0x85EBCA6BU) >> (32 - bits)];
    if (from == to || (recent.from == from && recent.to == to)) return;
    contacts.push_back(recent = {from, to});
  }

  std::vector<TileRegions::Contact> contacts;

 private:
  static constexpr int bits = 12;
  std::vector<TileRegions::Contact> recent_ = std::vector<TileRegions::Contact>(1 << bits);
};

std::vector<TileRegions::Contact> contacts_of(const ConstView& labels,
                                              std::span<const std::int32_t> piece_of_label,
                                              const RegionRuns& runs,
                                              const std::vector<RegionFacts>& pieces,
                                              Index min_size) {
  ContactList list;
  Point at;
  for (std::size_t run = 0; run < runs.pieces.size(); ++run) {
    const Index end = at.x + runs.lengths[run];
    if (const std::int32_t piece = runs.pieces[run]; pieces[piece].region.guide.area < min_size) {
      for (Index y = std::max<Index>(at.y - 1, 0); y < std::min(at.y + 2, labels.height()); ++y) {
        const std::int32_t* row = labels.row<std::int32_t>(y);
        std::int32_t last = -1;
        for (Index x = std::max<Index>(at.x - 1, 0); x < std::min(end + 1, labels.width()); ++x) {
          if (std::exchange(last, row[x]) != row[x]) list.add(piece, piece_of_label[row[x]]);
        }
      }
    }
    at = end < labels.width() ? Point{end, at.y} : Point{0, at.y + 1};
  }
  return std::move(list.contacts);
}

BlockRegions::Sides sides_of(const ConstView& labels, std::span<const std::int32_t> piece_of_label,
                             const Box& image) {
  const Box& box = labels.box;
  const auto piece_at = [&](Index x, Index y) {
    return piece_of_label[labels.row<std::int32_t>(y)[x]];
  };
  BlockRegions::Sides sides;
  for (Index y = 0; y < box.height(); ++y) {
    if (box.begin.x > 0) sides[BlockRegions::left].push_back(piece_at(0, y));
    if (box.end.x < image.end.x) sides[BlockRegions::right].push_back(piece_at(box.width() - 1, y));
  }
  for (Index x = 0; x < box.width(); ++x) {
    if (box.begin.y > 0) sides[BlockRegions::top].push_back(piece_at(x, 0));
    if (box.end.y < image.end.y)
      sides[BlockRegions::bottom].push_back(piece_at(x, box.height() - 1));
  }
  return sides;
}

template <class T>
void read_into(SectionReader& reader, std::vector<T>& values) {
  const std::span<const T> section = reader.next<T>();
  values.assign(section.begin(), section.end());
}

}  // namespace

TileRegions TileRegions::of_labels(const ConstView& labels, const ConstView& guide,
                                   const ConstView& values, const Box& image, Index min_size,
                                   RegionRuns& runs, Scratch& scratch) {
  TileRegions tile;
  const Index width = labels.width();
  const std::span<std::int32_t> piece_of_label =
      scratch.filled<std::int32_t>(width * labels.height(), -1);
  RunStart* starts = scratch.array<RunStart>(width + 1).data();
  const auto find =
      std::array{find_runs<1>, find_runs<2>, find_runs<3>}.at(guide.format.channels - 1);
  for (Index y = 0; y < labels.height(); ++y) {
    const std::int32_t* row = labels.row<std::int32_t>(y);
    const Index count =
        find(row, guide.row<std::uint8_t>(y), values.row<std::uint8_t>(y), width, starts);
    for (const RunStart* run = starts; run < starts + count; ++run) {
      const Index x = run->x;
      if (row[x] < 0 || row[x] >= std::ssize(piece_of_label))
        throw UsageError("a merge tree's kernel has written a label that its tile cannot have");
      const Point first = labels.box.begin + Point{x, y};
      std::int32_t& piece = piece_of_label[row[x]];
      if (piece < 0) {
        piece = static_cast<std::int32_t>(tile.parts.size());
        tile.parts.push_back({.first = raster_key(first)});
      }
      const Index length = run[1].x - x;
      Region& region = tile.parts[piece].region;
      add_run(length, run[1].guide - run->guide, region.guide);
      add_run(length, run[1].values - run->values, region.values);
      region.sum_x += length * (2 * first.x + length - 1) / 2;
      region.sum_y += length * first.y;
      runs.lengths.push_back(static_cast<std::uint16_t>(length));
      runs.pieces.push_back(piece);
    }
  }
  tile.part_of_piece.resize(tile.parts.size());
  std::iota(tile.part_of_piece.begin(), tile.part_of_piece.end(), 0);
  tile.contacts = contacts_of(labels, piece_of_label, runs, tile.parts, min_size);
  tile.sides = sides_of(labels, piece_of_label, image);
  return tile;
}

TileRegions TileRegions::load(ConstBytes bytes) {
  SectionReader reader(bytes);
  TileRegions tile;
  read_into(reader, tile.parts);
  read_into(reader, tile.part_of_piece);
  read_into(reader, tile.contacts);
  for (std::vector<std::int32_t>& side : tile.sides) read_into(reader, side);
  return tile;
}

std::vector<std::byte> TileRegions::bytes() const {
  return as_sections(parts, part_of_piece, contacts, sides[0], sides[1], sides[2], sides[3]);
}

std::vector<RegionFacts> TileRegions::complete(std::span<const RegionFacts> verdicts) {
  std::unordered_map<RasterKey, std::int32_t> known;
  std::vector<std::int32_t> new_part;
  std::vector<RegionFacts> merged;
  std::vector<RegionFacts> whole;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const bool is_open = part < verdicts.size();
    const auto next = static_cast<std::int32_t>(merged.size());
    new_part.push_back(is_open ? known.try_emplace(verdicts[part].first, next).first->second
                               : next);
    if (new_part.back() != next) {
      merged[new_part.back()] += parts[part];
      continue;
    }
    merged.push_back(parts[part]);
    whole.push_back(is_open ? verdicts[part] : parts[part]);
  }
  if (merged.size() < parts.size()) regroup(new_part, std::move(merged), INT64_MAX);
  return whole;
}

void TileRegions::regroup(const std::vector<std::int32_t>& new_part,
                          std::vector<RegionFacts> new_parts, Index min_size) {
  parts = std::move(new_parts);
  for (std::int32_t& part : part_of_piece) part = new_part[part];
  for (std::vector<std::int32_t>& side : sides) {
    for (std::int32_t& part : side) part = new_part[part];
  }
  ContactList list;
  for (const auto [from, to] : contacts) {
    if (parts[new_part[from]].region.guide.area < min_size) list.add(new_part[from], new_part[to]);
  }
  contacts = std::move(list.contacts);
}

}  // namespace tilewave::detail
