#include "tilewave/io/tiff/chunk_decoder.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <map>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/jpeg/jpeg2000.hpp"

namespace tilewave::detail {
namespace {

bool is_grey(const TiffPage& page) {
  return page.photometric == PHOTOMETRIC_MINISBLACK || page.photometric == PHOTOMETRIC_MINISWHITE;
}

int colour_samples(const TiffPage& page) {
  if (is_grey(page) || page.photometric == PHOTOMETRIC_PALETTE) return 1;
  return page.photometric == PHOTOMETRIC_SEPARATED ? 4 : 3;
}

/// Only the one sample after the colours counts. Some writers mark every further channel as alpha.
bool has_alpha(const TiffPage& page) {
  return page.samples == colour_samples(page) + 1 && page.extra_samples.size() == 1 &&
         page.extra_samples[0] != EXTRASAMPLE_UNSPECIFIED;
}

std::optional<SampleType> sample_type(const TiffPage& page) {
  if (page.sample_format == SAMPLEFORMAT_IEEEFP) {
    if (page.bits == 32 || page.bits == 64) return SampleType::float32;
  } else if (page.sample_format == SAMPLEFORMAT_INT) {
    if (page.bits == 8 || page.bits == 16) return SampleType::int16;
    if (page.bits == 32 || page.bits == 64) return SampleType::int32;
  } else if (page.sample_format == SAMPLEFORMAT_UINT || page.sample_format == SAMPLEFORMAT_VOID) {
    if (page.bits <= 16) return page.bits <= 8 ? SampleType::uint8 : SampleType::uint16;
    if (page.bits == 32 || page.bits == 64) return SampleType::int32;
  }
  return std::nullopt;
}

template <class T>
double load(const std::byte* row, Index index) {
  T value{};
  std::memcpy(&value, row + index * sizeof value, sizeof value);
  return value;
}

double stored_sample(const TiffPage& page, const std::byte* row, Index index) {
  if (page.sample_format == SAMPLEFORMAT_IEEEFP) {
    return page.bits == 32 ? load<float>(row, index) : load<double>(row, index);
  }
  if (page.bits == 64) {
    const double value = page.sample_format == SAMPLEFORMAT_INT ? load<std::int64_t>(row, index)
                                                                : load<std::uint64_t>(row, index);
    if (value > INT32_MAX || value < INT32_MIN)
      throw Error("it holds 64-bit values that exceed int32");
    return value;
  }
  if (page.sample_format == SAMPLEFORMAT_INT) {
    if (page.bits == 8) return load<std::int8_t>(row, index);
    return page.bits == 16 ? load<std::int16_t>(row, index) : load<std::int32_t>(row, index);
  }
  if (page.bits == 8) return load<std::uint8_t>(row, index);
  if (page.bits == 16) return load<std::uint16_t>(row, index);
  if (page.bits == 32) {
    const double value = load<std::uint32_t>(row, index);
    if (value > INT32_MAX) throw Error("it holds uint32 values that exceed int32");
    return value;
  }
  unsigned value = 0;
  for (Index bit = index * page.bits; bit < (index + 1) * page.bits; ++bit) {
    value = value << 1 | (std::to_integer<unsigned>(row[bit / 8]) >> (7 - bit % 8) & 1);
  }
  return value;
}

/// Turns one pixel's stored samples into the shown ones, in place.
class PixelConverter {
 public:
  explicit PixelConverter(const TiffPage& page)
      : page_(page),
        full_(page.sample_format == SAMPLEFORMAT_IEEEFP ? 1 : std::ldexp(1, page.bits) - 1) {
    // Old writers put 8-bit colours in the 16-bit palette.
    const auto top = std::max_element(page.palette.begin(), page.palette.end());
    if (top != page.palette.end() && *top > 255) palette_shift_ = 8;
  }

  void operator()(std::span<double> pixel, int channels) const {
    const double opacity = has_alpha(page_) ? pixel[page_.samples - 1] / full_ : 1;
    if (page_.gives_stored_values && page_.photometric != PHOTOMETRIC_SEPARATED) {
      if (opacity == 0) std::fill_n(pixel.begin(), channels, 0);
      return;
    }
    double white = full_;
    if (page_.photometric == PHOTOMETRIC_PALETTE) {
      const auto entry = static_cast<Index>(pixel[0]);
      for (Index channel = 0; channel < 3; ++channel) {
        pixel[channel] = page_.palette[(channel << page_.bits) + entry] >> palette_shift_;
      }
      white = 255;
    } else if (page_.photometric == PHOTOMETRIC_SEPARATED) {
      for (double& ink : pixel.first(3)) ink = (full_ - ink) * (full_ - pixel[3]) / full_;
    } else if (page_.photometric == PHOTOMETRIC_MINISWHITE) {
      for (double& sample : pixel.first(channels)) sample = full_ - sample;
    }
    for (double& sample : pixel.first(channels)) {
      if (opacity < 1) {
        const bool premultiplied = page_.extra_samples[0] == EXTRASAMPLE_ASSOCALPHA;
        sample = (premultiplied ? sample : sample * opacity) + white * (1 - opacity);
      }
      if (page_.bits < 8) sample *= 255 / white;
    }
  }

 private:
  const TiffPage& page_;
  double full_;
  int palette_shift_ = 0;
};

bool needs_no_conversion(const TiffPage& page, PixelFormat shown) {
  return !page.has_planes && page.samples == shown.channels && page.bits == shown.sample_bits() &&
         (page.photometric == PHOTOMETRIC_MINISBLACK || page.photometric == PHOTOMETRIC_RGB ||
          page.photometric == PHOTOMETRIC_YCBCR) &&
         (page.bits != 32 || page.sample_format != SAMPLEFORMAT_UINT);
}

/// Lays out a stream's samples as libtiff would have.
void read_jpeg2000(TiffHandle& file, const TiffPage& page, Index stored, Bytes plane) {
  std::vector<std::byte> stream(page.chunk_lengths[stored]);
  const auto read = page.is_tiled ? TIFFReadRawTile : TIFFReadRawStrip;
  if (read(file.get(), stored, stream.data(), std::ssize(stream)) < std::ssize(stream))
    throw Error(file.last_error());
  const int samples = page.has_planes ? 1 : page.samples;
  const Size size = page.chunks().box(stored % page.chunks().count()).size();
  const std::vector<std::int32_t> values = decode_jpeg2000(
      stream, {size, samples, page.is_ycbcr_jpeg2000 || page.photometric == PHOTOMETRIC_YCBCR});
  const auto lay_out = [&]<class T>(T) {
    for (Index y = 0; y < size.height; ++y) {
      std::copy_n(&values[y * size.width * samples], size.width * samples,
                  reinterpret_cast<T*>(plane.data()) + y * page.chunk_size.width * samples);
    }
  };
  page.bits == 8 ? lay_out(std::uint8_t{}) : lay_out(std::uint16_t{});
}

void check_compression(const TiffPage& page, const std::filesystem::path& path) {
  static const std::map<int, const char*> names{{COMPRESSION_OJPEG, "old-style JPEG"},
                                                {22610, "JPEG XR"},
                                                {34933, "PNG"},
                                                {34934, "JPEG XR"},
                                                {50001, "WebP"},
                                                {50002, "JPEG XL"},
                                                {52546, "JPEG XL"}};
  if (is_jpeg2000(page)
          ? page.bits == 8 || page.bits == 16
          : TIFFIsCODECConfigured(page.compression) != 0 && page.compression != COMPRESSION_OJPEG)
    return;
  std::string name = fmt::format("TIFF compression {}", page.compression);
  if (names.contains(page.compression)) name += fmt::format(" ({})", names.at(page.compression));
  if (is_jpeg2000(page)) name = fmt::format("JPEG 2000 in {} bits", page.bits);
  fail_on(path, name + " is not supported", "save it again with JPEG, Deflate, LZW or Zstandard");
}

/// The chunk's bytes, or those of each of its planes in turn.
std::vector<std::byte> read_planes(TiffHandle& file, const TiffPage& page, Index chunk,
                                   Index plane_bytes) {
  const int planes = page.has_planes ? page.samples : 1;
  std::vector<std::byte> bytes(planes * plane_bytes);
  const auto read = page.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  for (int plane = 0; plane < planes; ++plane) {
    const Index stored = page.first_chunk + plane * page.chunks().count() + chunk;
    if (is_jpeg2000(page)) {
      read_jpeg2000(file, page, stored, std::span(bytes).subspan(plane * plane_bytes));
    } else if (read(file.get(), stored, &bytes[plane * plane_bytes], plane_bytes) < plane_bytes) {
      throw Error(file.last_error());
    }
  }
  return bytes;
}

}  // namespace

bool is_jpeg2000(const TiffPage& page) {
  return (page.compression >= 33003 && page.compression <= 33005) ||
         page.compression == COMPRESSION_JP2000;
}

PixelFormat shown_format(const TiffPage& page, const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& feature) {
    fail_on(path, feature + " is not supported", "convert the file to an RGB or grey TIFF");
  };
  const std::optional<SampleType> type = sample_type(page);
  const bool is_palette = page.photometric == PHOTOMETRIC_PALETTE && !page.palette.empty() &&
                          page.sample_format == SAMPLEFORMAT_UINT;
  const bool is_jpeg_colour = page.photometric == PHOTOMETRIC_YCBCR && page.samples == 3 &&
                              (page.compression == COMPRESSION_JPEG || is_jpeg2000(page)) &&
                              !page.has_planes;
  if (!type) refuse(fmt::format("TIFF sample format {} in {} bits", page.sample_format, page.bits));
  check_compression(page, path);
  if (page.photometric == PHOTOMETRIC_YCBCR && !is_jpeg_colour) refuse("YCbCr outside JPEG");
  if (page.samples < colour_samples(page) ||
      !(is_grey(page) || is_palette || is_jpeg_colour || page.photometric == PHOTOMETRIC_RGB ||
        page.photometric == PHOTOMETRIC_SEPARATED)) {
    refuse(fmt::format("TIFF colour model {} with {} samples", page.photometric, page.samples));
  }
  const bool has_further_channels = page.samples > colour_samples(page) && !has_alpha(page);
  if (has_further_channels && (is_palette || page.photometric == PHOTOMETRIC_SEPARATED))
    refuse(fmt::format("a palette or CMYK in {} channels", page.samples));
  if (is_palette) return rgb_format;
  if (page.photometric == PHOTOMETRIC_SEPARATED) return {*type, 3};
  return {*type, has_alpha(page) ? page.samples - 1 : page.samples};
}

Raster decode_chunk(TiffHandle& file, const TiffPage& page, Index chunk, PixelFormat shown) {
  file.select(page.directory);
  const Size size = page.chunks().box(chunk).size();
  const int interleaved = page.has_planes ? 1 : page.samples;
  const Index stride = divide_up(page.chunk_size.width * interleaved * page.bits, 8);
  const Index plane_bytes = stride * (page.is_tiled ? page.chunk_size.height : size.height);
  const std::vector<std::byte> bytes = read_planes(file, page, chunk, plane_bytes);
  if (needs_no_conversion(page, shown)) {
    return Raster(ConstView{bytes.data(), Box::of(size), shown, stride, plane_bytes});
  }

  Raster pixels(size, shown);
  const PixelConverter convert(page);
  std::vector<double> pixel(std::max(page.samples, 3));
  visit_sample_type(shown.type, [&]<class T>(T) {
    for (Index y = 0; y < size.height; ++y) {
      T* target = pixels.view().row<T>(y);
      for (Index x = 0; x < size.width; ++x) {
        for (int sample = 0; sample < page.samples; ++sample) {
          const std::byte* row = &bytes[sample / interleaved * plane_bytes + y * stride];
          pixel[sample] = stored_sample(page, row, x * interleaved + sample % interleaved);
        }
        convert(pixel, shown.channels);
        target = std::transform(pixel.begin(), pixel.begin() + shown.channels, target, saturate<T>);
      }
    }
  });
  return pixels;
}

}  // namespace tilewave::detail
