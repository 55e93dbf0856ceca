#include "tilewave/io/tiff/pyramid_writer.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#include <tiff.h>

#include <memory>
#include <numeric>
#include <utility>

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

/// The lengths of the channels' streams, and then those. So a tile is placed as one piece.
std::vector<std::byte> deflate_planes(const ConstView& tile, Scratch& scratch) {
  const Index channels = tile.format.channels;
  const Index bytes = tile.format.pixel_bytes() / channels;
  const auto plane = scratch.array<std::byte>(side * side * bytes);
  std::vector<std::byte> all(channels * sizeof(std::uint32_t));
  for (Index channel = 0; channel < channels; ++channel) {
    const Scratch::Scope scope(scratch);
    for (Index at = 0; at < side * side; ++at)
      std::copy_n(tile.data + (at * channels + channel) * bytes, bytes, &plane[at * bytes]);
    const std::vector<std::byte> stream = deflate(plane.data(), plane.size(), scratch);
    const auto length = static_cast<std::uint32_t>(stream.size());
    std::memcpy(&all[channel * sizeof length], &length, sizeof length);
    all.insert(all.end(), stream.begin(), stream.end());
  }
  return all;
}

std::vector<PyramidWriter::Places> places_of_planes(const PyramidWriter::Places& tiles, int planes,
                                                    const OutputFile& file) {
  if (planes == 1) return {tiles};
  const InputFile written(file.hidden_path());
  std::vector<PyramidWriter::Places> all(planes);
  std::vector<std::uint32_t> lengths(planes);
  for (Index offset : tiles.offsets) {
    written.read(offset, std::as_writable_bytes(std::span(lengths)));
    offset += planes * Index{sizeof(std::uint32_t)};
    for (int plane = 0; plane < planes; offset += lengths[plane++]) {
      all[plane].offsets.push_back(offset);
      all[plane].lengths.push_back(lengths[plane]);
    }
  }
  return all;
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
      holds_classes_(detail::holds_classes(image.format)) {
  if (image.size.depth > 1) {
    throw UsageError(fmt::format("{}: an SVS file holds no volume; write .ome.tif or .nii instead",
                                 path.string()));
  }
  if (is_svs_ && image.format != rgb_format) {
    throw UsageError(fmt::format("{}: an SVS file holds 8-bit RGB, not {}; write .ome.tif instead",
                                 path.string(), to_string(image.format)));
  }
  if (is_svs_) levels_[0].channel_names.clear();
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
  return planes_for(levels_[0]) > 1 ? deflate_planes(whole, scratch)
                                    : deflate(whole.data, whole.plane_stride, scratch);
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
  }
  return directory;
}

Index PyramidWriter::fill_gaps(const OutputFile& file, std::vector<Places>& places,
                               Index end) const {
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
  return end;
}

void PyramidWriter::finish(const OutputFile& file, std::vector<Places> places, Index end) const {
  end = fill_gaps(file, places, end);
  // Readers of SVS take the second page for the thumbnail, whatever it holds.
  std::vector<int> order(levels());
  std::iota(order.begin(), order.end(), 0);
  if (is_svs_) std::rotate(order.begin() + 1, order.end() - 1, order.end());
  std::reverse(order.begin(), order.end());
  const int planes = planes_for(levels_[0]);
  std::vector<std::vector<Places>> of_planes;
  of_planes.reserve(places.size());
  for (const Places& tiles : places) of_planes.push_back(places_of_planes(tiles, planes, file));
  // The last first, so that each directory knows where those that it points to are.
  Index offset = round_up(end, 8);
  Index next_page = 0;
  for (int plane = planes - 1; plane >= 0; --plane) {
    std::vector<Index> below;
    for (const int level : order) {
      DirectoryWriter directory = describe_level(level, of_planes[level][plane]);
      const bool is_page = is_svs_ || level == 0;
      if (is_page && !below.empty()) directory.set_directories(TIFFTAG_SUBIFD, below);
      if (!is_svs_ && is_page && plane == 0)
        directory.set_text(TIFFTAG_IMAGEDESCRIPTION, describe_as_ome(levels_[0]));
      const std::string bytes =
          directory.bytes(offset, is_page ? std::exchange(next_page, offset) : 0);
      file.write(offset, bytes);
      if (!is_page) below.insert(below.begin(), offset);
      offset += std::ssize(bytes);
    }
  }
  file.write(0, DirectoryWriter::header(next_page));
}

}  // namespace tilewave::detail
