#include "tilewave/io/tiff/tiff_source.hpp"

#include <tiffio.h>

#include <list>
#include <mutex>

#include "tilewave/io/bad_tiles.hpp"
#include "tilewave/io/checked_levels.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/jpeg/jpeg.hpp"
#include "tilewave/io/orientation.hpp"
#include "tilewave/io/tiff/chunk_decoder.hpp"
#include "tilewave/io/tiff/layout.hpp"
#include "tilewave/io/tiff/strip_cache.hpp"

namespace tilewave::detail {
namespace {

bool goes_straight_to_libjpeg(const TiffPage& page) {
  const bool is_colour =
      page.photometric == PHOTOMETRIC_RGB || page.photometric == PHOTOMETRIC_YCBCR;
  return page.compression == COMPRESSION_JPEG && page.bits == 8 && !page.has_planes &&
         (is_colour ? page.samples == 3
                    : page.samples == 1 && page.photometric == PHOTOMETRIC_MINISBLACK);
}

/// Scanners leave out tiles of bare glass.
bool is_left_out(const TiffPage& page, Index chunk) {
  return page.chunk_lengths[page.first_chunk + chunk] == 0;
}

class TiffSource final : public ImageSource {
 public:
  explicit TiffSource(TiffLayout layout)
      : ImageSource(layout.info), file_(layout.info.path), layout_(std::move(layout)) {}

  Index read(int level, const View& pixels, Scratch& scratch) const override {
    const Index channels = layout_.stack.channels;
    const Index bytes = page_format().pixel_bytes();
    Index decodes = 0;
    for (Index z = pixels.box.begin.z; z < pixels.box.end.z; ++z) {
      const Box flat =
          Box::at({pixels.box.begin.x, pixels.box.begin.y}, {pixels.width(), pixels.height()});
      const View slice = pixels.part(flat.moved({0, 0, z})).placed_at(flat.begin);
      const Scratch::Scope scope(scratch);
      const View plane = channels > 1 ? scratch.image(flat, page_format()) : slice;
      for (Index channel = 0; channel < channels; ++channel) {
        decodes += read_plane(layout_.page(level, z, channel), level, z, plane,
                              channels * pixels.box.depth(), scratch);
        for (Index y = 0; y < flat.height() && channels > 1; ++y) {
          for (Index x = 0; x < flat.width(); ++x) {
            std::copy_n(plane.row<std::byte>(y) + x * bytes, bytes,
                        slice.row<std::byte>(y) + (x * channels + channel) * bytes);
          }
        }
      }
    }
    return decodes;
  }

  Index read_halved(const View& pixels, Scratch& scratch) const override {
    const TiffPage& page = layout_.page(0, 0, 0);
    const bool is_even = page.chunk_size.width % 2 == 0 && page.chunk_size.height % 2 == 0;
    if (!page.is_tiled || !is_even || !goes_straight_to_libjpeg(page) || layout_.stack.channels > 1)
      return ImageSource::read_halved(pixels, scratch);
    const Size size = info().levels[0].size;
    const TileGrid halves({divide_up(size.width, 2), divide_up(size.height, 2)},
                          Size{page.chunk_size.width / 2, page.chunk_size.height / 2});
    Index decodes = 0;
    for (const Index chunk : halves.tiles_under(pixels.box)) {
      if (is_left_out(page, chunk)) {
        fill_pixels(pixels, halves.box(chunk), background_in(pixels.format));
        continue;
      }
      try {
        read_jpeg(page, chunk, halves.box(chunk), pixels, scratch, 2);
      } catch (const Error& error) {
        fail_on_tile(info(), "tile", 0, page.chunks().box(chunk), error.what(),
                     background_in(pixels.format));
      }
      ++decodes;
    }
    return decodes;
  }

  const TiffLayout& layout() const { return layout_; }

 private:
  /// Glass is white. Three pages of 16 bits are more likely fluorescence.
  Pixel background_in(PixelFormat format) const {
    const PixelFormat image = info().levels[0].format;
    const bool is_colour =
        image == rgb_format || page_format() == PixelFormat{SampleType::uint16, 3};
    return {format, is_colour && !layout_.page(0, 0, 0).gives_stored_values
                        ? highest_value(image.type)
                        : 0};
  }

  PixelFormat page_format() const {
    const PixelFormat whole = info().levels[0].format;
    return {whole.type, whole.channels / static_cast<int>(layout_.stack.channels)};
  }

  /// The whole request spans so many `pages`.
  Index read_plane(const TiffPage& page, int level, Index z, const View& pixels, Index pages,
                   Scratch& scratch) const {
    Index decodes = 0;
    for (const Index chunk : page.chunks().tiles_under(pixels.box)) {
      try {
        decodes += read_chunk(page, chunk, pixels, pages, scratch);
      } catch (const Error& error) {
        fail_on_tile(info(), page.is_tiled ? "tile" : "strip", level,
                     page.chunks().box(chunk).moved({0, 0, z}), error.what(),
                     background_in(info().levels[0].format));
      }
    }
    return decodes;
  }

  Index read_chunk(const TiffPage& page, Index chunk, const View& pixels, Index pages,
                   Scratch& scratch) const {
    const Box box = page.chunks().box(chunk);
    if (is_left_out(page, chunk)) {
      fill_pixels(pixels, box, background_in(pixels.format));
      return 0;
    }
    if (page.is_tiled && goes_straight_to_libjpeg(page)) {
      read_jpeg(page, chunk, box, pixels, scratch);
      return 1;
    }
    Index decodes = 0;
    const auto decode = [&] {
      decodes = 1;
      if (!goes_straight_to_libjpeg(page)) return read_through_libtiff(page, chunk);
      Raster strip(box.size(), pixels.format);
      read_jpeg(page, chunk, box, strip.view().placed_at(box.begin), scratch);
      return strip;
    };
    const Index at_once = (divide_up(pixels.height(), page.chunk_size.height) + 1) * pages;
    const auto decoded =
        page.is_tiled
            ? std::make_shared<const Raster>(decode())
            : strips_.get(
                  {page.directory, page.first_chunk + chunk}, pixels.format.bytes(box.size()),
                  pixels.format.bytes(intersection(box, pixels.box).size()), at_once, decode);
    copy_pixels(decoded->view().placed_at(box.begin), pixels);
    return decodes;
  }

  void read_jpeg(const TiffPage& page, Index chunk, const Box& box, const View& pixels,
                 Scratch& scratch, int reduction = 1) const {
    const Scratch::Scope scope(scratch);
    const auto stream =
        scratch.array<std::byte>(static_cast<Index>(page.chunk_lengths[page.first_chunk + chunk]));
    file_.read(static_cast<Index>(page.chunk_offsets[page.first_chunk + chunk]), stream);
    decode_jpeg(stream, page.jpeg_tables,
                page.photometric == PHOTOMETRIC_RGB ? JpegColours::rgb : JpegColours::ycbcr, box,
                pixels, scratch, reduction);
  }

  /// Borrows a handle, so that there are only as many as threads that decode at once.
  Raster read_through_libtiff(const TiffPage& page, Index chunk) const {
    std::list<TiffHandle> borrowed;
    {
      const std::lock_guard lock(mutex_);
      if (!idle_.empty()) borrowed.splice(borrowed.end(), idle_, idle_.begin());
    }
    if (borrowed.empty()) borrowed.emplace_back(info().path);
    Raster pixels = decode_chunk(borrowed.front(), page, chunk, page_format());
    const std::lock_guard lock(mutex_);
    idle_.splice(idle_.begin(), borrowed);
    return pixels;
  }

  InputFile file_;
  TiffLayout layout_;
  mutable std::mutex mutex_;
  mutable std::list<TiffHandle> idle_;
  mutable StripCache strips_{info().levels[0].format.bytes(info().levels[0].size)};
};

StoredTiles tiles_of(const std::shared_ptr<const TiffSource>& source) {
  const auto fullest = [source](const Box& box) -> std::optional<Box> {
    const TiffPage& page = source->layout().page(0, 0, 0);
    std::pair<std::uint64_t, Index> most{0, 0};
    page.chunks().visit_under(box, [&](Index chunk) {
      most = std::max(most, {page.chunk_lengths[chunk], chunk});
    });
    if (most.first == 0) return std::nullopt;
    return intersection(page.chunks().box(most.second), box);
  };
  const auto are_all_there = [source](int level, const Box& box) {
    bool found = true;
    for (const TiffPage& page : source->layout().levels[level].planes)
      page.chunks().visit_under(
          box, [&](Index chunk) { found = found && page.chunk_lengths[chunk] > 0; });
    return found;
  };
  return {fullest, are_all_there};
}

TiffScenes scenes_of(const InputFile& file) {
  return {file, [&](const TiffPage& full, const TiffPage& smaller) {
            const auto both = std::make_shared<const TiffSource>(TiffLayout(file, full, smaller));
            return both->info().levels.size() == 2 && second_level_agrees(both, tiles_of(both));
          }};
}

}  // namespace

SourcePtr open_tiff(const std::filesystem::path& path, const OpenOptions& options) {
  const InputFile file(path);
  const auto source =
      std::make_shared<const TiffSource>(TiffLayout(file, scenes_of(file), options));
  const TiffLayout& layout = source->layout();
  return oriented(with_checked_levels(source, tiles_of(source)),
                  layout.stack.slices > 1 ? 1 : layout.page(0, 0, 0).orientation);
}

int count_tiff_scenes(const std::filesystem::path& path) {
  return static_cast<int>(scenes_of(InputFile(path)).scenes.size());
}

}  // namespace tilewave::detail
