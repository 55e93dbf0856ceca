#include "tilewave/io/tiff/directories.hpp"

#include <tiff.h>

#include "tilewave/io/tiff/ome.hpp"

namespace tilewave::detail {
namespace {

std::string stack_header(const ImageInfo& volume, Index data_offset) {
  constexpr Index strip_bytes = 64 << 10;
  const Size size = volume.size;
  const Index row_bytes = page_format_for(volume).row_bytes(size.width);
  const Index rows = std::clamp<Index>(strip_bytes / row_bytes, 1, size.height);
  std::string header = DirectoryWriter::header(DirectoryWriter::header_bytes);
  const Index pages = size.depth * planes_for(volume);
  for (Index z = 0; z < pages; ++z) {
    std::vector<Index> offsets;
    std::vector<Index> lengths;
    for (Index y = 0; y < size.height; y += rows) {
      offsets.push_back(data_offset + (z * size.height + y) * row_bytes);
      lengths.push_back(std::min(rows, size.height - y) * row_bytes);
    }
    DirectoryWriter directory = describe_page(volume);
    directory.set_shorts(TIFFTAG_COMPRESSION, {COMPRESSION_NONE});
    directory.set_long(TIFFTAG_ROWSPERSTRIP, rows);
    directory.set_offsets(TIFFTAG_STRIPOFFSETS, offsets);
    directory.set_offsets(TIFFTAG_STRIPBYTECOUNTS, lengths);
    if (z == 0) directory.set_text(TIFFTAG_IMAGEDESCRIPTION, describe_as_ome(volume));
    const Index here = std::ssize(header);
    const Index next = z + 1 < pages ? here + std::ssize(directory.bytes(here, 0)) : 0;
    header += directory.bytes(here, next);
  }
  return header;
}

}  // namespace

DirectoryWriter describe_page(const ImageInfo& image) {
  const SampleType type = image.format.type;
  const int channels = page_format_for(image).channels;
  Index sample_format = lowest_value(type) < 0 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  if (type == SampleType::float32) sample_format = SAMPLEFORMAT_IEEEFP;

  DirectoryWriter directory;
  directory.set_long(TIFFTAG_IMAGEWIDTH, image.size.width);
  directory.set_long(TIFFTAG_IMAGELENGTH, image.size.height);
  directory.set_shorts(TIFFTAG_SAMPLESPERPIXEL, {channels});
  directory.set_shorts(TIFFTAG_BITSPERSAMPLE, std::vector(channels, image.format.sample_bits()));
  directory.set_shorts(TIFFTAG_SAMPLEFORMAT, std::vector(channels, sample_format));
  directory.set_shorts(TIFFTAG_PLANARCONFIG, {PLANARCONFIG_CONTIG});
  directory.set_shorts(TIFFTAG_PHOTOMETRIC,
                       {channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK});
  if (channels != 1 && channels != 3) {
    directory.set_shorts(TIFFTAG_EXTRASAMPLES, std::vector<Index>(channels - 1));
  }
  directory.set_text(TIFFTAG_SOFTWARE, "Tilewave");
  if (image.mpp) {
    directory.set_shorts(TIFFTAG_RESOLUTIONUNIT, {RESUNIT_CENTIMETER});
    directory.set_fraction(TIFFTAG_XRESOLUTION, 1e4 / image.mpp->x);
    directory.set_fraction(TIFFTAG_YRESOLUTION, 1e4 / image.mpp->y);
  }
  return directory;
}

std::string stack_header_for(const ImageInfo& volume) {
  // Its length does not depend on the offsets in it.
  return stack_header(volume, std::ssize(stack_header(volume, 0)));
}

}  // namespace tilewave::detail
