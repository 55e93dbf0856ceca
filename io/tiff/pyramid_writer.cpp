#include "tilewave/io/tiff/pyramid_writer.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#include <tiff.h>

#include <memory>

#include "tilewave/io/file.hpp"
#include "tilewave/io/jpeg.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/tiff/directories.hpp"
#include "tilewave/io/tiff/metadata.hpp"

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

DirectoryWriter describe_level(const ImageInfo& level, const PyramidWriter::Places& places) {
  DirectoryWriter directory = describe_page(level);
  directory.set_long(TIFFTAG_TILEWIDTH, side);
  directory.set_long(TIFFTAG_TILELENGTH, side);
  directory.set_offsets(TIFFTAG_TILEOFFSETS, places.offsets);
  directory.set_offsets(TIFFTAG_TILEBYTECOUNTS, places.lengths);
  return directory;
}

}  // namespace

bool PyramidWriter::handles(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".tif" || extension == ".tiff" || extension == ".svs";
}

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
  for (Size size = image.size; std::max(size.width, size.height) > side;) {
    size = {divide_up(size.width, 2), divide_up(size.height, 2)};
    levels_.push_back(levels_[0].resampled(size));
  }
}

std::vector<std::byte> PyramidWriter::encode(const ConstView& tile, Scratch& scratch) const {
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

void PyramidWriter::finish(const OutputFile& file, const std::vector<Places>& places,
                           Index end) const {
  // Smallest level first, so that each directory knows where those that it points to are.
  std::vector<Index> reduced;
  Index offset = round_up(end, 8);
  for (int level = levels() - 1; level >= 0; --level) {
    DirectoryWriter directory = describe_level(levels_[level], places[level]);
    directory.set_shorts(TIFFTAG_COMPRESSION,
                         {is_svs_ ? COMPRESSION_JPEG : COMPRESSION_ADOBE_DEFLATE});
    if (is_svs_) {
      directory.set_text(TIFFTAG_IMAGEDESCRIPTION,
                         describe_as_aperio(levels_[level], side, svs_quality));
    } else if (level > 0) {
      directory.set_long(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    } else {
      directory.set_text(TIFFTAG_IMAGEDESCRIPTION, describe_as_ome(levels_[0]));
      if (!reduced.empty()) directory.set_directories(TIFFTAG_SUBIFD, reduced);
    }
    const std::string bytes = directory.bytes(offset, is_svs_ && !reduced.empty() ? reduced[0] : 0);
    file.write(offset, bytes);
    reduced.insert(reduced.begin(), offset);
    offset += std::ssize(bytes);
  }
  file.write(0, DirectoryWriter::header(reduced[0]));
}

}  // namespace tilewave::detail
