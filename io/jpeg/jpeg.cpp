#include "tilewave/io/jpeg/jpeg.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <cstdlib>

// This needs <cstdio> first.
#include <jpeglib.h>

// And this needs <jpeglib.h>.
#include <jerror.h>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/memory_source.hpp"
#include "tilewave/io/orientation.hpp"

namespace tilewave::detail {
namespace {

// libjpeg expects its error handler not to return, and holds nothing that unwinding would leak.
[[noreturn]] void throw_error(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  throw Error(message.data());
}

/// Most warnings mean that libjpeg is about to invent pixels.
void throw_on_damage(j_common_ptr codec, int level) {
  const int code = codec->err->msg_code;
  const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                        code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
  if (level < 0 && !harmless) throw_error(codec);
}

template <class Struct>
struct Codec : Struct {
  Codec() : Struct{} {
    this->err = jpeg_std_error(&errors);
    errors.error_exit = throw_error;
    errors.emit_message = throw_on_damage;
    if constexpr (std::is_same_v<Struct, jpeg_decompress_struct>) {
      jpeg_create_decompress(this);
    } else {
      jpeg_create_compress(this);
    }
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<Struct*>(this))); }

  jpeg_error_mgr errors{};
};
using Decoder = Codec<jpeg_decompress_struct>;

void read_header(Decoder& decoder, ConstBytes bytes, bool needs_picture) {
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&decoder, needs_picture ? TRUE : FALSE);
}

void choose_colours(Decoder& decoder, JpegColours stated, int channels) {
  const bool has_markers = decoder.saw_JFIF_marker != 0 || decoder.saw_Adobe_marker != 0;
  if (decoder.num_components == 3 && !has_markers && stated != JpegColours::unstated) {
    // Nobody subsamples green and blue, so such a stream is YCbCr whatever its directory says.
    const bool subsampled = decoder.max_h_samp_factor > 1 || decoder.max_v_samp_factor > 1;
    decoder.jpeg_color_space = stated == JpegColours::rgb && !subsampled ? JCS_RGB : JCS_YCbCr;
  }
  if (decoder.num_components == 4 && channels == 3) {
    decoder.out_color_space = JCS_CMYK;
  } else {
    decoder.out_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  }
}

/// JPEG files hold their inks inverted.
void inks_to_rgb(JSAMPLE* row, Index width) {
  for (Index x = 0; x < width; ++x) {
    const int black = row[4 * x + 3];
    for (int channel = 0; channel < 3; ++channel) {
      row[3 * x + channel] = static_cast<JSAMPLE>((row[4 * x + channel] * black + 127) / 255);
    }
  }
}

int orientation_of(const Decoder& decoder) {
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const ConstBytes bytes = std::as_bytes(std::span(marker->data, marker->data_length));
    if (bytes.size() > 6 && std::memcmp(bytes.data(), "Exif", 5) == 0) {
      return exif_orientation(bytes.subspan(6));
    }
  }
  return 1;
}

}  // namespace

void decode_jpeg(ConstBytes stream, ConstBytes tables, JpegColours colours, const Box& stream_box,
                 const View& pixels, Scratch& scratch, int reduction) {
  const Scratch::Scope scope(scratch);
  Decoder decoder;
  if (!tables.empty()) read_header(decoder, tables, false);
  read_header(decoder, stream, true);
  const Box wanted = intersection(stream_box, pixels.box);
  const Box inside = wanted.moved(Point{} - stream_box.begin);
  if (decoder.image_width < reduction * inside.end.x ||
      decoder.image_height < reduction * inside.end.y) {
    throw Error("its JPEG stream has too few pixels");
  }
  // A progressive stream is held whole, in the size that it claims for itself.
  decoder.mem->max_memory_to_use = (256 << 20) + 8 * stream_box.size().pixels();
  choose_colours(decoder, colours, pixels.format.channels);
  decoder.scale_denom = reduction;
  jpeg_start_decompress(&decoder);

  const Index width = decoder.output_width;
  const View target = pixels.part(wanted);
  const bool has_inks = decoder.out_color_space == JCS_CMYK;
  const bool is_direct = !has_inks && width == inside.width();
  const auto line = scratch.array<JSAMPLE>(width * decoder.output_components);
  const auto rows = scratch.array<JSAMPROW>(inside.end.y);
  for (Index y = 0; y < inside.end.y; ++y) {
    rows[y] =
        is_direct && y >= inside.begin.y ? target.row<JSAMPLE>(y - inside.begin.y) : line.data();
  }
  for (Index y = 0; y < inside.end.y; y = decoder.output_scanline) {
    jpeg_read_scanlines(&decoder, &rows[y], is_direct ? inside.end.y - y : 1);
    if (is_direct || y < inside.begin.y) continue;
    if (has_inks) inks_to_rgb(line.data(), width);
    std::copy_n(line.data() + inside.begin.x * pixels.format.channels,
                pixels.format.row_bytes(inside.width()), target.row<JSAMPLE>(y - inside.begin.y));
  }
}

bool is_plainly_ycbcr(ConstBytes stream) try {
  Decoder decoder;
  read_header(decoder, stream, true);
  choose_colours(decoder, JpegColours::rgb, 3);
  return decoder.jpeg_color_space == JCS_YCbCr;
} catch (const Error&) {
  return false;
}

std::vector<std::byte> encode_jpeg(const ConstView& pixels, int quality, JpegColours colours) {
  unsigned char* buffer = nullptr;
  unsigned long size = 0;  // NOLINT(google-runtime-int): libjpeg's type.
  Codec<jpeg_compress_struct> encoder;
  jpeg_mem_dest(&encoder, &buffer, &size);
  encoder.image_width = pixels.width();
  encoder.image_height = pixels.height();
  encoder.input_components = pixels.format.channels;
  encoder.in_color_space = pixels.format.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&encoder);
  if (colours == JpegColours::rgb) jpeg_set_colorspace(&encoder, JCS_RGB);
  // Full-resolution colour keeps thin outlines sharp.
  encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;
  jpeg_set_quality(&encoder, quality, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  for (Index y = 0; y < pixels.height(); ++y) {
    auto* row = const_cast<JSAMPLE*>(pixels.row<JSAMPLE>(y));
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  const std::unique_ptr<unsigned char, decltype(&std::free)> owner(buffer, std::free);
  const ConstBytes bytes = std::as_bytes(std::span(buffer, size));
  return {bytes.begin(), bytes.end()};
}

SourcePtr open_jpeg(const std::filesystem::path& path) {
  const std::vector<std::byte> bytes = InputFile(path).read_all();
  Decoder decoder;
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xffff);
  try {
    read_header(decoder, bytes, true);
  } catch (const Error& error) {
    fail_on(path, fmt::format("the JPEG header cannot be read ({})", error.what()), copy_again);
  }
  const ImageInfo info{{decoder.image_width, decoder.image_height},
                       decoder.num_components == 1 ? grey_format : rgb_format};
  const auto decode = [](ConstBytes stream, const View& pixels) {
    Scratch scratch;
    decode_jpeg(stream, {}, JpegColours::unstated, pixels.box, pixels, scratch);
  };
  return oriented(decoded_once({path, "JPEG", {info}}, decode), orientation_of(decoder));
}

}  // namespace tilewave::detail
