#include "tilewave/io/tiff/page.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <array>
#include <memory>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave::detail {
namespace {

int keep_error(TIFF* /*file*/, void* kept, const char* /*module*/, const char* format,
               va_list arguments) {
  std::array<char, 256> message{};
  vsnprintf(message.data(), message.size(), format, arguments);
  *static_cast<std::string*>(kept) = message.data();
  return 1;
}

int ignore_warning(TIFF*, void*, const char*, const char*, va_list) { return 1; }

template <class T>
T field(TIFF* file, std::uint32_t tag, T fallback = {}) {
  TIFFGetFieldDefaulted(file, tag, &fallback);
  return fallback;
}

template <class Count, class T>
std::span<const T> counted_field(TIFF* file, std::uint32_t tag) {
  Count count = 0;
  T* values = nullptr;
  if (TIFFGetField(file, tag, &count, &values) == 0) return {};
  return {values, count};
}

void read_chunks(TIFF* file, TiffPage& page) {
  page.is_tiled = TIFFIsTiled(file) != 0;
  if (page.is_tiled) {
    page.chunk_size = {field<std::uint32_t>(file, TIFFTAG_TILEWIDTH),
                       field<std::uint32_t>(file, TIFFTAG_TILELENGTH)};
  } else {
    page.chunk_size = {
        page.size.width,
        std::min<Index>(page.size.height, field<std::uint32_t>(file, TIFFTAG_ROWSPERSTRIP))};
  }
  const std::uint32_t count = page.is_tiled ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
  for (std::uint32_t chunk = 0; chunk < count; ++chunk) {
    page.chunk_offsets.push_back(TIFFGetStrileOffset(file, chunk));
    page.chunk_lengths.push_back(TIFFGetStrileByteCount(file, chunk));
  }
}

std::vector<std::uint16_t> read_palette(TIFF* file, int bits) {
  std::uint16_t* red = nullptr;
  std::uint16_t* green = nullptr;
  std::uint16_t* blue = nullptr;
  std::vector<std::uint16_t> palette;
  if (bits > 16 || TIFFGetField(file, TIFFTAG_COLORMAP, &red, &green, &blue) == 0) return palette;
  for (const auto* channel : {red, green, blue}) {
    palette.insert(palette.end(), channel, channel + (1 << bits));
  }
  return palette;
}

void read_resolution(TIFF* file, TiffPage& page) {
  const auto unit = field<std::uint16_t>(file, TIFFTAG_RESOLUTIONUNIT);
  if (unit == RESUNIT_INCH) page.unit_micrometres = 25400;
  if (unit == RESUNIT_CENTIMETER) page.unit_micrometres = 10000;
  page.pixels_per_unit = {field<float>(file, TIFFTAG_XRESOLUTION),
                          field<float>(file, TIFFTAG_YRESOLUTION)};
}

}  // namespace

TiffHandle::TiffHandle(const std::filesystem::path& path) : path_(path) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_error, &last_error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_warning, nullptr);
  // Not mapped, since mapped pages would count as resident memory.
  tiff_ = TIFFOpenExt(path.c_str(), "rm", options.get());
  if (tiff_ == nullptr) fail_on_directory();
}

TiffHandle::~TiffHandle() { TIFFClose(tiff_); }

void TiffHandle::select(std::uint64_t directory) {
  if (TIFFCurrentDirOffset(tiff_) != directory && TIFFSetSubDirectory(tiff_, directory) == 0) {
    fail_on_directory();
  }
}

void TiffHandle::fail_on_directory() const {
  fail_on(path_, fmt::format("the TIFF file is truncated or damaged ({})", last_error_),
          copy_again);
}

TiffPage read_page(const TiffHandle& file) {
  TIFF* tiff = file.get();
  TiffPage page;
  page.directory = TIFFCurrentDirOffset(tiff);
  page.size = {field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
               field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
               field<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH, 1)};
  page.is_reduced = (field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) &
                     (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
  page.samples = field<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL);
  check_dimensions(TIFFFileName(tiff), page.size, page.samples);
  page.has_planes =
      page.samples > 1 && field<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  page.bits = field<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  page.sample_format = field<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT);
  page.photometric = field<std::uint16_t>(
      tiff, TIFFTAG_PHOTOMETRIC, page.samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  page.compression = field<std::uint16_t>(tiff, TIFFTAG_COMPRESSION);
  page.orientation = field<std::uint16_t>(tiff, TIFFTAG_ORIENTATION);
  page.description = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION, "");
  page.name = field<const char*>(tiff, TIFFTAG_PAGENAME, "");
  read_resolution(tiff, page);
  if (page.photometric == PHOTOMETRIC_PALETTE) page.palette = read_palette(tiff, page.bits);

  const auto extras = counted_field<std::uint16_t, std::uint16_t>(tiff, TIFFTAG_EXTRASAMPLES);
  page.extra_samples.assign(extras.begin(), extras.end());
  const auto below = counted_field<std::uint16_t, std::uint64_t>(tiff, TIFFTAG_SUBIFD);
  page.subdirectories.assign(below.begin(), below.end());
  if (page.compression == COMPRESSION_JPEG) {
    const auto tables = counted_field<std::uint32_t, std::byte>(tiff, TIFFTAG_JPEGTABLES);
    page.jpeg_tables.assign(tables.begin(), tables.end());
  }
  read_chunks(tiff, page);
  return page;
}

}  // namespace tilewave::detail
