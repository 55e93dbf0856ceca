#include "tilewave/io/tiff/pyramid_writer.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#include <tiff.h>

#include <memory>
#include <numeric>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/jpeg/jpeg.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/tiff/directories.hpp"
#include "tilewave/io/tiff/ome.hpp"

namespace tilewave::detail {
namespace {

constexpr int svs_quality = 80;
constexpr Index side = PyramidWriter::tile_side;
static_assert(PyramidWriter::first_tile_offset == DirectoryWriter::header_bytes);

std::vector<std::byte> deflate(const std::byte* bytes, std::size_t size, Scratch& scratch) {
  thread_local const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)>
      compressor(libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  const auto room = scratch.array<std::byte>(
      static_cast<Index>(libdeflate_zlib_compress_bound(compressor.get(), size)));
  return {room.data(), room.data() + libdeflate_zlib_compress(compressor.get(), bytes, size,
                                                              room.data(), room.size())};
}

/// Repeats the last column and row, so that JPEG does not ring at the image's edge.
void pad_by_repeating(const View& tile, Size filled) {
  const Index pixel = tile.format.pixel_bytes();
  for (Index y = 0; y < side; ++y) {
    auto* row = tile.row<std::byte>(y);
    if (y >= filled.height) std::copy_n(tile.row<std::byte>(y - 1), side * pixel, row);
    for (Index at = filled.width * pixel; at < side * pixel; ++at) row[at] = row[at - pixel];
  }
}

}  // namespace

PyramidWriter::PyramidWriter(const std::filesystem::path& path, const ImageInfo& image)
    : levels_{image.with_format(stored_format(image.format))},
      is_svs_(extension_of(path) == ".svs"),
      holds_classes_(image.format.is_binary() || image.format.type == SampleType::int32) {
  if (image.size.depth > 1) {
    throw UsageError(fmt::format("{}: an SVS file holds no volume; write .ome.tif or .nii instead",
                                 path.string()));
  }
  if (is_svs_ && image.format != rgb_format) {
    throw UsageError(fmt::format("{}: an SVS file holds 8-bit RGB, not {}; write .ome.tif instead",
                                 path.string(), to_string(image.format)));
  }
  const auto add_level = [&] {
    const Size last = levels_.back().size;
    levels_.push_back(levels_[0].resampled({divide_up(last.width, 2), divide_up(last.height, 2)}));
  };
  while (tiles(levels() - 1).count() > 1) add_level();
  if (is_svs_) add_level();
}

std::vector<std::byte> PyramidWriter::encode(int level, const ConstView& tile,
                                             Scratch& scratch) const {
  if (is_thumbnail(level)) return encode_jpeg(tile, svs_quality, JpegColours::rgb);
  const Scratch::Scope scope(scratch);
  const View whole = scratch.image(Box::at(tile.box.begin, {side, side}), format());
  copy_pixels(tile, whole);
  pad_by_repeating(whole, tile.box.size());
  if (is_svs_) return encode_jpeg(whole, svs_quality, JpegColours::rgb);
  return deflate(whole.data, whole.plane_stride, scratch);
}

void PyramidWriter::halve(const ConstView& pixels, const View& half) const {
  const Index channels = format().channels;
  visit_sample_type(format().type, [&]<class T>(T) {
    using Sum = std::conditional_t<std::is_floating_point_v<T>, double, Index>;
    for (Index y = 0; y < half.height(); ++y) {
      const T* upper = pixels.row<T>(2 * y);
      const T* lower = pixels.row<T>(std::min(2 * y + 1, pixels.height() - 1));
      T* target = half.row<T>(y);
      for (Index x = 0; x < half.width(); ++x) {
        const Index right = 2 * x + 1 < pixels.width() ? channels : 0;
        for (Index at = 2 * x * channels; at < (2 * x + 1) * channels; ++at) {
          const Sum sum = Sum{upper[at]} + upper[at + right] + lower[at] + lower[at + right];
          if constexpr (std::is_floating_point_v<T>) {
            *target++ = static_cast<T>(sum / 4);
          } else {
            *target++ = holds_classes_ ? upper[at] : static_cast<T>((sum + 2) >> 2);
          }
        }
      }
    }
  });
}

DirectoryWriter PyramidWriter::describe_level(int level, const Places& places) const {
  const ImageInfo& image = levels_[level];
  DirectoryWriter directory = describe_page(image);
  directory.set_shorts(TIFFTAG_COMPRESSION,
                       {is_svs_ ? COMPRESSION_JPEG : COMPRESSION_ADOBE_DEFLATE});
  if (is_thumbnail(level)) {
    directory.set_long(TIFFTAG_ROWSPERSTRIP, image.size.height);
    directory.set_offsets(TIFFTAG_STRIPOFFSETS, places.offsets);
    directory.set_offsets(TIFFTAG_STRIPBYTECOUNTS, places.lengths);
  } else {
    directory.set_long(TIFFTAG_TILEWIDTH, side);
    directory.set_long(TIFFTAG_TILELENGTH, side);
    directory.set_offsets(TIFFTAG_TILEOFFSETS, places.offsets);
    directory.set_offsets(TIFFTAG_TILEBYTECOUNTS, places.lengths);
  }
  if (is_svs_) {
    directory.set_text(TIFFTAG_IMAGEDESCRIPTION, describe_as_aperio(image, side, svs_quality));
  } else if (level > 0) {
    directory.set_long(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
  } else {
    directory.set_text(TIFFTAG_IMAGEDESCRIPTION, describe_as_ome(image));
  }
  return directory;
}

void PyramidWriter::finish(const OutputFile& file, std::vector<Places> places, Index end) const {
  Scratch scratch;
  std::pair<Index, Index> zeros;  // Their offset and length.
  for (int level = 0; level < levels(); ++level) {
    if (level == 0 || is_thumbnail(level)) {
      const std::vector<std::byte> bytes =
          encode(level, Raster(tiles(level).box(0).size(), format()).view(), scratch);
      file.write(end, bytes);
      zeros = {end, std::ssize(bytes)};
      end += zeros.second;
    }
    auto& [offsets, lengths] = places[level];
    for (std::size_t tile = 0; tile < lengths.size(); ++tile) {
      if (lengths[tile] == 0) std::tie(offsets[tile], lengths[tile]) = zeros;
    }
  }

  // Readers of SVS take the second page for the thumbnail, whatever it holds.
  std::vector<int> order(levels());
  std::iota(order.begin(), order.end(), 0);
  if (is_svs_) std::rotate(order.begin() + 1, order.end() - 1, order.end());
  // The last first, so that each directory knows where those that it points to are.
  std::vector<Index> later;
  Index offset = round_up(end, 8);
  for (auto level = order.rbegin(); level != order.rend(); ++level) {
    DirectoryWriter directory = describe_level(*level, places[*level]);
    if (!is_svs_ && *level == 0 && !later.empty()) directory.set_directories(TIFFTAG_SUBIFD, later);
    const std::string bytes = directory.bytes(offset, is_svs_ && !later.empty() ? later[0] : 0);
    file.write(offset, bytes);
    later.insert(later.begin(), offset);
    offset += std::ssize(bytes);
  }
  file.write(0, DirectoryWriter::header(later[0]));
}

}  // namespace tilewave::detail
