#include "tilewave/io/tiff/tiff_source.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <list>
#include <map>
#include <mutex>

#include "tilewave/io/file.hpp"
#include "tilewave/io/jpeg.hpp"
#include "tilewave/io/orientation.hpp"
#include "tilewave/io/tiff/chunk_decoder.hpp"
#include "tilewave/io/tiff/metadata.hpp"

namespace tilewave::detail {
namespace {

/// Labels, macros and thumbnails are not tiled, or have another shape or type.
bool is_next_level(const TiffPage& page, const TiffPage& above) {
  const auto scaled_height = static_cast<double>(above.size.height) *
                             static_cast<double>(page.size.width) /
                             static_cast<double>(above.size.width);
  const double slack =
      2 + std::max(0.01, 2.0 / static_cast<double>(page.size.width)) * scaled_height;
  return page.is_tiled && page.size.width <= above.size.width &&
         page.size.pixels() < above.size.pixels() &&
         std::abs(static_cast<double>(page.size.height) - scaled_height) <= slack &&
         page.samples == above.samples && page.bits == above.bits &&
         page.description.find("label") == std::string::npos &&
         page.description.find("macro") == std::string::npos;
}

void refuse_stack(Index planes, const std::filesystem::path& path) {
  if (planes <= 1) return;
  fail_on(path, fmt::format("a stack of {} slices or channels is not supported", planes),
          "export the page that you need");
}

void check_complete(const TiffPage& page, const InputFile& file) {
  const auto size = static_cast<std::uint64_t>(file.size());
  for (std::size_t chunk = 0; chunk < page.chunk_offsets.size(); ++chunk) {
    if (page.chunk_lengths[chunk] > size - std::min(size, page.chunk_offsets[chunk])) {
      fail_on(file.path(), "the file is truncated: it ends before its pixels do", copy_again);
    }
  }
  const bool has_sane_sides = std::max(page.size.width, page.size.height) <= INT32_MAX / 2 &&
                              std::min(page.chunk_size.width, page.chunk_size.height) > 0;
  if (!has_sane_sides || std::ssize(page.chunk_offsets) < page.chunks().count()) {
    fail_on(file.path(), "the TIFF file states impossible dimensions", copy_again);
  }
}

/// The top-level pages, from the image itself on.
std::vector<TiffPage> read_pages(TiffHandle& handle, const std::filesystem::path& path) {
  std::vector<TiffPage> pages{read_page(handle)};
  refuse_stack(std::max(stated_planes(pages[0]), pages[0].size.depth), path);
  while (TIFFLastDirectory(handle.get()) == 0) {
    if (TIFFReadDirectory(handle.get()) == 0) handle.fail_on_directory();
    TiffPage page = read_page(handle);
    // A small slide's overview of the whole glass can be larger than the slide.
    if (page.size.pixels() > pages[0].size.pixels() &&
        dialect_of(pages[0]) != TiffDialect::aperio) {
      if (!pages[0].is_reduced) {
        fail_on(path, "the file holds several images, and the first is not the largest",
                "export the one that you need");
      }
      pages.clear();
    }
    pages.push_back(std::move(page));
  }
  return pages;
}

std::vector<TiffPage> find_levels(const InputFile& file) {
  TiffHandle handle(file.path());
  const std::vector<TiffPage> pages = read_pages(handle, file.path());
  const TiffPage& first = pages[0];
  const TiffDialect dialect = dialect_of(first);
  std::vector<TiffPage> levels{first};
  Index alike = 0;
  for (const TiffPage& page : pages) {
    if (page.size == first.size && page.samples == first.samples) ++alike;
    const bool may_be_level = dialect == TiffDialect::aperio || page.is_reduced;
    if (may_be_level && is_next_level(page, levels.back())) levels.push_back(page);
  }
  if (dialect == TiffDialect::plain) refuse_stack(alike, file.path());
  for (const std::uint64_t directory : first.subdirectories) {
    handle.select(directory);
    TiffPage page = read_page(handle);
    if (is_next_level(page, levels.back())) levels.push_back(std::move(page));
  }
  for (const TiffPage& level : levels) check_complete(level, file);
  return levels;
}

SourceInfo describe(const std::vector<TiffPage>& levels, const std::filesystem::path& path) {
  static const std::map<TiffDialect, std::string> kinds{{TiffDialect::plain, "TIFF"},
                                                        {TiffDialect::aperio, "Aperio SVS"},
                                                        {TiffDialect::ome, "OME-TIFF"}};
  const TiffPage& first = levels[0];
  SourceInfo info{path, kinds.at(dialect_of(first))};
  const ImageInfo full{first.size, shown_format(first, path), mpp_of(first)};
  for (const TiffPage& level : levels) {
    if (shown_format(level, path) != full.format) break;
    info.levels.push_back(full.resampled(level.size));
  }
  if (first.is_tiled && first.chunk_size.width == first.chunk_size.height) {
    info.stored_tile = first.chunk_size.width;
  }
  return info;
}

bool goes_straight_to_libjpeg(const TiffPage& page) {
  const bool is_colour =
      page.photometric == PHOTOMETRIC_RGB || page.photometric == PHOTOMETRIC_YCBCR;
  return page.compression == COMPRESSION_JPEG && page.bits == 8 && !page.has_planes &&
         (is_colour ? page.samples == 3
                    : page.samples == 1 && page.photometric == PHOTOMETRIC_MINISBLACK);
}

/// A strip is as wide as the image, so every tile of a row needs it. This keeps the latest ones.
class StripCache {
 public:
  template <class Decode>
  std::shared_ptr<const Raster> get(Index strip, Index bytes, Decode&& decode) {
    std::unique_lock lock(mutex_);
    auto [position, is_new] = entries_.try_emplace(strip);
    if (is_new) {
      position->second = std::make_shared<Entry>();
      order_.push_back(strip);
    }
    const std::shared_ptr<Entry> entry = position->second;
    for (; std::ssize(order_) > std::max<Index>(2, most_bytes / bytes); order_.pop_front()) {
      entries_.erase(order_.front());
    }
    lock.unlock();
    const std::lock_guard decoding(entry->mutex);
    if (entry->pixels.size().pixels() == 0) entry->pixels = decode();
    return {entry, &entry->pixels};
  }

 private:
  static constexpr Index most_bytes = Index{256} << 20;
  struct Entry {
    std::mutex mutex;
    Raster pixels;
  };
  std::mutex mutex_;
  std::map<Index, std::shared_ptr<Entry>> entries_;
  std::list<Index> order_;
};

class TiffSource final : public ImageSource {
 public:
  TiffSource(const std::filesystem::path& path, std::vector<TiffPage> levels)
      : ImageSource(describe(levels, path)), file_(path), levels_(std::move(levels)) {}

  Index read(int level, const View& pixels, Scratch& scratch) const override {
    const TiffPage& page = levels_[level];
    Index decodes = 0;
    for (const Index chunk : page.chunks().tiles_under(pixels.box)) {
      try {
        decodes += read_chunk(page, chunk, pixels, scratch);
      } catch (const Error& error) {
        const Point at = page.chunks().box(chunk).begin;
        fail_on(info().path,
                fmt::format("the {} at x {}, y {} of level {} cannot be decoded ({})",
                            page.is_tiled ? "tile" : "strip", at.x, at.y, level, error.what()),
                copy_again);
      }
    }
    return decodes;
  }

 private:
  Index read_chunk(const TiffPage& page, Index chunk, const View& pixels, Scratch& scratch) const {
    const Box box = page.chunks().box(chunk);
    if (page.chunk_lengths[chunk] == 0) {
      // Scanners leave out tiles of bare glass.
      fill_pixels(pixels, box, Pixel(pixels.format, pixels.format == rgb_format ? 255 : 0));
      return 0;
    }
    if (page.is_tiled && goes_straight_to_libjpeg(page)) {
      read_jpeg(page, chunk, pixels, scratch);
      return 1;
    }
    Index decodes = 0;
    const auto decode = [&] {
      decodes = 1;
      if (!goes_straight_to_libjpeg(page)) return read_through_libtiff(page, chunk);
      Raster strip(box.size(), pixels.format);
      read_jpeg(page, chunk, strip.view().placed_at(box.begin), scratch);
      return strip;
    };
    const auto decoded = page.is_tiled
                             ? std::make_shared<const Raster>(decode())
                             : strips_.get(chunk, pixels.format.bytes(page.chunk_size), decode);
    copy_pixels(decoded->view().placed_at(box.begin), pixels);
    return decodes;
  }

  void read_jpeg(const TiffPage& page, Index chunk, const View& pixels, Scratch& scratch) const {
    const Scratch::Scope scope(scratch);
    const auto stream = scratch.array<std::byte>(static_cast<Index>(page.chunk_lengths[chunk]));
    file_.read(static_cast<Index>(page.chunk_offsets[chunk]), stream);
    decode_jpeg(stream, page.jpeg_tables,
                page.photometric == PHOTOMETRIC_RGB ? JpegColours::rgb : JpegColours::ycbcr,
                page.chunks().box(chunk), pixels, scratch);
  }

  /// Borrows a handle, so that there are only as many as threads that decode at once.
  Raster read_through_libtiff(const TiffPage& page, Index chunk) const {
    std::list<TiffHandle> borrowed;
    {
      const std::lock_guard lock(mutex_);
      if (!idle_.empty()) borrowed.splice(borrowed.end(), idle_, idle_.begin());
    }
    if (borrowed.empty()) borrowed.emplace_back(info().path);
    Raster pixels = decode_chunk(borrowed.front(), page, chunk, info().levels[0].format);
    const std::lock_guard lock(mutex_);
    idle_.splice(idle_.begin(), borrowed);
    return pixels;
  }

  InputFile file_;
  std::vector<TiffPage> levels_;
  mutable std::mutex mutex_;
  mutable std::list<TiffHandle> idle_;
  mutable StripCache strips_;  ///< Of the first level: the others are tiled.
};

}  // namespace

SourcePtr open_tiff(const std::filesystem::path& path) {
  std::vector<TiffPage> levels = find_levels(InputFile(path));
  const TiffPage& first = levels[0];
  if (dialect_of(first) == TiffDialect::aperio && TIFFIsCODECConfigured(first.compression) == 0) {
    return nullptr;
  }
  const int orientation = first.orientation;
  return oriented(std::make_shared<TiffSource>(path, std::move(levels)), orientation);
}

}  // namespace tilewave::detail
