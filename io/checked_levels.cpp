#include "tilewave/io/checked_levels.hpp"

#include <map>
#include <mutex>

#include "tilewave/core/geometry/tile_grid.hpp"

namespace tilewave::detail {
namespace {

/// The pixels of an image of another size that show the same as a box.
Box footprint(const Box& box, Size from, Size to) {
  return {{box.begin.x * to.width / from.width, box.begin.y * to.height / from.height, 0},
          {divide_up(box.end.x * to.width, from.width),
           divide_up(box.end.y * to.height, from.height), 1}};
}

Point centre_of(const Box& box) { return box.begin + Point{box.width() / 2, box.height() / 2}; }

/// The mean of each channel.
void average(const ConstView& pixels, std::span<double> means) {
  std::fill(means.begin(), means.end(), 0);
  visit_sample_type(pixels.format.type, [&]<class T>(T) {
    for (Index y = 0; y < pixels.height(); ++y) {
      const T* sample = pixels.row<T>(y);
      for (Index x = 0; x < pixels.width(); ++x) {
        for (double& mean : means) mean += *sample++;
      }
    }
  });
  for (double& mean : means) mean /= static_cast<double>(pixels.box.size().pixels());
}

void reduce(const ConstView& fine, Size fine_size, const View& coarse, Size coarse_size) {
  std::vector<double> means(fine.format.channels);
  visit_sample_type(fine.format.type, [&]<class T>(T) {
    for (Index y = 0; y < coarse.height(); ++y) {
      T* target = coarse.row<T>(y);
      for (Index x = 0; x < coarse.width(); ++x) {
        const Box pixel = Box::at(coarse.box.begin + Point{x, y}, {1, 1});
        average(fine.part(footprint(pixel, coarse_size, fine_size)), means);
        target = std::transform(means.begin(), means.end(), target, saturate<T>);
      }
    }
  });
}

/// Whether the means of small squares agree. Compression and the scanner's own filter change them
/// by about 2% of the brightness, and by more where the pixels vary.
bool look_alike(const Raster& stored, const Raster& wanted) {
  const TileGrid cells(stored.size(), std::max<Index>(4, stored.size().width / 4));
  std::vector<double> ours(stored.format().channels);
  std::vector<double> theirs(ours.size());
  double excess = 0;
  for (Index cell = 0; cell < cells.count(); ++cell) {
    const Box box = cells.box(cell);
    average(stored.view().part(box), ours);
    average(wanted.view().part(box), theirs);
    const auto count = static_cast<double>(box.size().pixels());
    for (int channel = 0; channel < std::ssize(ours); ++channel) {
      double squares = 0;
      for (Index y = box.begin.y; y < box.end.y; ++y) {
        for (Index x = box.begin.x; x < box.end.x; ++x)
          squares += std::pow(stored.get({x, y}, channel) - ours[channel], 2);
      }
      const double allowed = 0.02 * std::abs(theirs[channel]) + 1.5 * std::sqrt(squares) / count;
      excess += count * (std::abs(ours[channel] - theirs[channel]) - allowed);
    }
  }
  return excess <= 0;
}

/// The middle of the square that differs most from the block's mean.
Point most_distinct(const ConstView& block, Index side) {
  const TileGrid squares(block.box.size(), side);
  std::vector<double> usual(block.format.channels);
  std::vector<double> own(usual.size());
  average(block, usual);
  std::pair<double, Index> best{-1, 0};
  for (Index square = 0; square < squares.count(); ++square) {
    average(block.part(squares.box(square).moved(block.box.begin)), own);
    double distance = 0;
    for (std::size_t at = 0; at < own.size(); ++at) distance += std::abs(own[at] - usual[at]);
    best = std::max(best, {distance, square});
  }
  return block.box.begin + centre_of(squares.box(best.second));
}

class CheckedLevels final : public ImageSource {
 public:
  CheckedLevels(SourcePtr stored, StoredTiles tiles)
      : ImageSource(stored->info()),
        stored_(std::move(stored)),
        tiles_(std::move(tiles)),
        side_(info().stored_tile >= 64 && info().stored_tile <= 1024 ? info().stored_tile : 256) {}

  Index read(int level, const View& pixels, Scratch& scratch) const override {
    if (level == 0) return stored_->read(0, pixels, scratch);
    const TileGrid blocks(size_of(level), side_);
    Index decodes = 0;
    for (const Index index : blocks.tiles_under(pixels.box)) {
      const Scratch::Scope scope(scratch);
      const View block = scratch.image(blocks.box(index), pixels.format);
      std::optional<bool> agrees = verdict({level, index});
      if (agrees != false) {
        const bool is_read = read_stored(level, block, scratch, decodes);
        if (!agrees) agrees = is_read && check(level, block, scratch, decodes);
        const std::lock_guard lock(mutex_);
        verdicts_[{level, index}] = *agrees;
      }
      if (*agrees) {
        copy_pixels(block, pixels);
      } else {
        decodes +=
            rebuild(level, level - 1, pixels.part(intersection(block.box, pixels.box)), scratch);
      }
    }
    return decodes;
  }

  Index read_halved(const View& pixels, Scratch& scratch) const override {
    return stored_->read_halved(pixels, scratch);
  }

  bool agrees_around(Point full) const {
    Scratch scratch;
    Index decodes = 0;
    const TileGrid blocks(size_of(1), side_);
    const Point at = footprint(Box::at(full, {1, 1}), size_of(0), size_of(1)).begin;
    const View block = scratch.image(blocks.box(blocks.tile_at(at)), info().levels[0].format);
    return read_stored(1, block, scratch, decodes) && check(1, block, scratch, decodes);
  }

 private:
  Size size_of(int level) const { return info().levels[level].size; }

  std::optional<bool> verdict(std::pair<int, Index> block) const {
    const std::lock_guard lock(mutex_);
    const auto found = verdicts_.find(block);
    return found != verdicts_.end() ? std::optional(found->second) : std::nullopt;
  }

  bool read_stored(int level, const View& block, Scratch& scratch, Index& decodes) const {
    try {
      decodes += stored_->read(level, block, scratch);
      return true;
    } catch (const BadTileError&) {
      return false;
    }
  }

  bool check(int level, const ConstView& block, Scratch& scratch, Index& decodes) const {
    // Far down the pyramid, even a few pixels stand for too many of the first level.
    constexpr Index farthest = 64;
    int finer = 0;
    while (finer + 1 < level && size_of(finer).width > farthest * size_of(level).width) ++finer;
    const Index side =
        std::clamp<Index>(side_ * size_of(level).width / size_of(finer).width, 4, 32);

    std::vector<Point> places{most_distinct(block, side)};
    if (!tiles_.fullest) {
      const TileGrid quarters(block.box.size(), side_ / 2);
      for (Index quarter = 0; quarter < quarters.count(); ++quarter)
        places.push_back(block.box.begin + centre_of(quarters.box(quarter)));
    } else if (const Box inner = block.box.grown({-1, -1}); !inner.empty()) {
      const std::optional<Box> fullest =
          tiles_.fullest(footprint(inner, size_of(level), size_of(0)));
      if (!tiles_.are_all_there(level, block.box)) return !fullest;
      if (fullest)
        places.push_back(
            centre_of(intersection(footprint(*fullest, size_of(0), size_of(level)), block.box)));
    }
    return std::all_of(places.begin(), places.end(), [&](Point place) {
      const Box box =
          intersection(Box::at(place - Point{side / 2, side / 2}, {side, side}), block.box);
      Raster wanted(box.size(), block.format);
      try {
        decodes += rebuild(level, finer, wanted.view().placed_at(box.begin), scratch);
      } catch (const BadTileError&) {
        return true;  // It is reported when that level itself is read.
      }
      return look_alike(Raster(block.part(box)), wanted);
    });
  }

  Index rebuild(int level, int finer, const View& pixels, Scratch& scratch) const {
    constexpr Index at_once = 1024;
    const TileGrid pieces(pixels.box.size(), std::max<Index>(1, at_once * size_of(level).width /
                                                                    size_of(finer).width));
    Index decodes = 0;
    for (Index piece = 0; piece < pieces.count(); ++piece) {
      const Scratch::Scope scope(scratch);
      const Box box = pieces.box(piece).moved(pixels.box.begin);
      const View fine =
          scratch.image(footprint(box, size_of(level), size_of(finer)), pixels.format);
      try {
        decodes += read(finer, fine, scratch);
      } catch (BadTileError& error) {
        error.box = footprint(error.box, size_of(finer), size_of(level));
        throw;
      }
      reduce(fine, size_of(finer), pixels.part(box), size_of(level));
    }
    return decodes;
  }

  SourcePtr stored_;
  StoredTiles tiles_;
  Index side_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<int, Index>, bool> verdicts_;
};

}  // namespace

SourcePtr with_checked_levels(SourcePtr stored, StoredTiles tiles) {
  // One channel may be a mask or labels, which are not reduced by averaging.
  const std::vector<ImageInfo>& levels = stored->info().levels;
  if (levels.size() == 1 || levels[0].format.channels == 1) return stored;
  return std::make_shared<CheckedLevels>(std::move(stored), std::move(tiles));
}

bool second_level_agrees(SourcePtr stored, StoredTiles tiles) {
  const Box whole = Box::of(stored->info().levels[0].size);
  const Point place = centre_of(tiles.fullest(whole).value_or(whole));
  return CheckedLevels(std::move(stored), std::move(tiles)).agrees_around(place);
}

}  // namespace tilewave::detail
