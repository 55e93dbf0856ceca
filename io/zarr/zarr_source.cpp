#include "tilewave/io/zarr/zarr_source.hpp"

#include <fmt/core.h>

#include <list>
#include <mutex>

#include "tilewave/core/geometry/tile_grid.hpp"
#include "tilewave/io/checked_levels.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/zarr/array.hpp"
#include "tilewave/io/zarr/multiscale.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;
using Chunk = std::shared_ptr<const std::vector<std::byte>>;

/// The latest chunks of which only a part was wanted, since the tiles beside it want the rest.
class RecentChunks {
 public:
  using Key = std::pair<int, ZarrArray::Shape>;

  Chunk find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::find_if(chunks_.begin(), chunks_.end(),
                                    [&](const auto& entry) { return entry.first == key; });
    if (found == chunks_.end()) return nullptr;
    chunks_.splice(chunks_.begin(), chunks_, found);
    return found->second;
  }

  void keep(const Key& key, const Chunk& chunk) {
    const std::lock_guard lock(mutex_);
    chunks_.emplace_front(key, chunk);
    const std::size_t most = std::clamp<std::size_t>((128 << 20) / chunk->size(), 1, 512);
    if (chunks_.size() > most) chunks_.resize(most);
  }

 private:
  std::mutex mutex_;
  std::list<std::pair<Key, Chunk>> chunks_;
};

class ZarrSource final : public ImageSource {
 public:
  ZarrSource(SourceInfo info, Multiscale image, Index first_slice)
      : ImageSource(std::move(info)), image_(std::move(image)), first_slice_(first_slice) {}

  Index read(int level, const View& pixels, Scratch& /*scratch*/) const override {
    const ZarrArray& array = image_.levels[level];
    const TileGrid chunks(image_.size_of(array.shape()), image_.size_of(array.chunk()));
    const View target = pixels.placed_at(pixels.box.begin + Point{0, 0, first_slice_});
    const Index together = image_.along(image_.channel, array.chunk(), 1);
    Index decodes = 0;
    for (const Index index : chunks.tiles_under(target.box)) {
      const Box box = chunks.box(index);
      for (Index first = 0; first < pixels.format.channels; first += together) {
        const RecentChunks::Key key{level, image_.place_of(chunks.cell(index), first / together)};
        Chunk chunk = recent_.find(key);
        if (!chunk) {
          chunk = load(key, box.moved({0, 0, -first_slice_}));
          decodes += chunk ? 1 : 0;
          if (chunk && !target.box.contains(box)) recent_.keep(key, chunk);
        }
        visit_sample_type(pixels.format.type, [&]<class T>(T) {
          place<T>(array, chunk, box, first,
                   std::min<Index>(first + together, pixels.format.channels), target);
        });
      }
    }
    return decodes;
  }

 private:
  Chunk load(const RecentChunks::Key& key, const Box& box) const {
    try {
      auto bytes = image_.levels[key.first].read_chunk(key.second);
      return bytes ? std::make_shared<const std::vector<std::byte>>(*std::move(bytes)) : nullptr;
    } catch (const DamagedChunk& error) {
      const ImageInfo& image = info().levels[key.first];
      throw BadTileError(error.what(), intersection(box, Box::of(image.size)),
                         Pixel(image.format, image.format == rgb_format ? 255 : 0));
    }
  }

  /// A chunk that is not stored is one sample, which stays in its place.
  template <class T>
  void place(const ZarrArray& array, const Chunk& chunk, const Box& box, Index first_channel,
             Index end_channel, const View& target) const {
    const T fill = saturate<T>(array.fill_value());
    const T* samples = chunk ? reinterpret_cast<const T*>(chunk->data()) : &fill;
    const auto step = [&](std::optional<std::size_t> axis) {
      return chunk ? image_.along(axis, array.strides(), 0) : 0;
    };
    const View part = target.part(intersection(box, target.box));
    const Point skipped = part.box.begin - box.begin;
    const Index across = step(image_.x);
    const Index channels = part.format.channels;
    const Index width = part.width();
    for_each_row(part, [&](Index y, Index z) {
      for (Index channel = first_channel; channel < end_channel; ++channel) {
        const T* from = samples + (channel - first_channel) * step(image_.channel) +
                        skipped.x * across + (skipped.y + y) * step(image_.y) +
                        (skipped.z + z) * step(image_.z);
        T* to = part.row<T>(y, z) + channel;
        for (Index x = 0; x < width; ++x) to[x * channels] = from[x * across];
      }
    });
  }

  Multiscale image_;
  Index first_slice_;
  mutable RecentChunks recent_;
};

std::vector<fs::path> series_in(const fs::path& directory) {
  const nlohmann::json attributes = ome_attributes_of(directory);
  if (attributes.contains("multiscales")) return {directory};
  if (attributes.contains("plate") || attributes.contains("well"))
    fail_on(directory, "it is a plate or a well", "name each field's own directory, such as A/1/0");
  std::vector<fs::path> all;
  while (attributes.contains("bioformats2raw.layout") &&
         exists(directory / std::to_string(all.size())))
    all.push_back(directory / std::to_string(all.size()));
  // Bio-Formats lists a slide's label and the picture of its glass as series too.
  std::erase_if(all, [](const fs::path& series) {
    const auto name = ome_attributes_of(series).value("/multiscales/0/name"_json_pointer, "");
    return name == "label image" || name == "macro image" || name == "thumbnail image";
  });
  if (all.empty()) fail_on(directory, "it is Zarr without OME's multiscales", convert_zarr);
  return all;
}

template <class Work>
auto naming_faults(const fs::path& directory, const Work& work) {
  try {
    return work();
  } catch (const nlohmann::json::exception& error) {
    const std::string text = error.what();
    fail_on(directory,
            fmt::format("its metadata are not OME-Zarr's ({})", text.substr(text.find(' ') + 1)),
            convert_zarr);
  }
}

}  // namespace

int count_zarr_scenes(const fs::path& directory) {
  return naming_faults(directory, [&] { return static_cast<int>(series_in(directory).size()); });
}

SourcePtr open_zarr(const fs::path& directory, const OpenOptions& options) {
  const std::vector<fs::path> series =
      naming_faults(directory, [&] { return series_in(directory); });
  check_choice(directory, "scene", options.scene, std::ssize(series));
  if (series.size() > 1 && !options.scene)
    fail_on(directory, fmt::format("it has {} scenes", series.size()),
            "choose one with --scene, from 1");
  Multiscale image =
      naming_faults(directory, [&] { return Multiscale(series[options.scene.value_or(1) - 1]); });
  ImageInfo full = image.full;
  check_choice(directory, "plane", options.plane, full.size.depth);
  if (options.plane) full.size.depth = 1;

  SourceInfo info{directory, "OME-Zarr", {full}};
  for (const ZarrArray& level : std::span(image.levels).subspan(1)) {
    const Size size = image.size_of(level.shape());
    // A volume is read at full resolution only, as in TIFF.
    if (full.size.depth > 1 || size.depth != image.full.size.depth) break;
    info.levels.push_back(full.resampled({size.width, size.height}));
  }
  const Size chunk = image.size_of(image.levels[0].chunk());
  if (chunk.width == chunk.height) info.stored_tile = chunk.width;
  const auto source = std::make_shared<ZarrSource>(std::move(info), std::move(image),
                                                   options.plane.value_or(1) - 1);
  return full.format.channels == 3 && !options.stored_values ? with_checked_levels(source) : source;
}

}  // namespace tilewave::detail
