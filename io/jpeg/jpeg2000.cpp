#include "tilewave/io/jpeg/jpeg2000.hpp"

#include <openjpeg.h>

#include <memory>

#include "tilewave/io/jpeg/ycbcr.hpp"

namespace tilewave::detail {
namespace {

using Picture = std::unique_ptr<opj_image_t, decltype(&opj_image_destroy)>;

struct Cursor {
  ConstBytes bytes;
  std::size_t place = 0;
};

OPJ_SIZE_T take(void* target, OPJ_SIZE_T count, void* state) {
  Cursor& cursor = *static_cast<Cursor*>(state);
  if (cursor.place >= cursor.bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
  count = std::min(count, cursor.bytes.size() - cursor.place);
  std::memcpy(target, &cursor.bytes[cursor.place], count);
  cursor.place += count;
  return count;
}

Picture decode(ConstBytes bytes, const Jpeg2000Shape& shape) {
  Cursor cursor{bytes};
  const std::unique_ptr<opj_stream_t, decltype(&opj_stream_destroy)> stream(
      opj_stream_create(1 << 16, OPJ_TRUE), opj_stream_destroy);
  const bool is_bare = !bytes.empty() && bytes[0] == std::byte{0xff};
  const std::unique_ptr<opj_codec_t, decltype(&opj_destroy_codec)> codec(
      opj_create_decompress(is_bare ? OPJ_CODEC_J2K : OPJ_CODEC_JP2), opj_destroy_codec);
  if (!stream || !codec) throw std::bad_alloc();
  opj_stream_set_user_data(stream.get(), &cursor, nullptr);
  opj_stream_set_user_data_length(stream.get(), bytes.size());
  opj_stream_set_read_function(stream.get(), take);
  opj_stream_set_skip_function(stream.get(), [](OPJ_OFF_T count, void* state) {
    static_cast<Cursor*>(state)->place += count;
    return count;
  });
  opj_stream_set_seek_function(stream.get(), [](OPJ_OFF_T place, void* state) -> OPJ_BOOL {
    static_cast<Cursor*>(state)->place = place;
    return OPJ_TRUE;
  });
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  opj_setup_decoder(codec.get(), &parameters);

  opj_image_t* header = nullptr;
  const bool has_header = opj_read_header(stream.get(), codec.get(), &header) != 0;
  Picture picture(header, opj_image_destroy);
  const auto fits = [&] {
    const Size size{picture->x1 - picture->x0, picture->y1 - picture->y0};
    constexpr Index most_padding = 4096;
    return Box::of(size).contains(Box::of(shape.size)) &&
           Box::of(shape.size).grown({most_padding, most_padding}).contains(Box::of(size));
  };
  if (has_header && !fits()) throw Error("its JPEG 2000 stream has another size");
  if (!has_header || opj_decode(codec.get(), stream.get(), picture.get()) == 0)
    throw Error("its JPEG 2000 stream is damaged");
  if (static_cast<int>(picture->numcomps) != shape.samples)
    throw Error("its JPEG 2000 stream has other channels");
  // A stream with a colour transform of its own has been undone to RGB, whatever its container
  // says.
  opj_codestream_info_v2_t* coding = opj_get_cstr_info(codec.get());
  if (shape.is_ycbcr && coding != nullptr && coding->m_default_tile_info.mct == 0)
    picture->color_space = OPJ_CLRSPC_SYCC;
  opj_destroy_cstr_info(&coding);
  return picture;
}

}  // namespace

std::vector<std::int32_t> decode_jpeg2000(ConstBytes stream, const Jpeg2000Shape& shape) {
  const Picture picture = decode(stream, shape);
  std::vector<std::int32_t> samples(shape.size.pixels() * shape.samples);
  for (int sample = 0; sample < shape.samples; ++sample) {
    const opj_image_comp_t& plane = picture->comps[sample];
    if (plane.data == nullptr || plane.w == 0 || plane.h == 0)
      throw Error("its JPEG 2000 stream is damaged");
    std::int32_t* target = &samples[sample];
    for (std::uint32_t y = 0; y < shape.size.height; ++y) {
      const OPJ_INT32* row = plane.data + Index{std::min(y / plane.dy, plane.h - 1)} * plane.w;
      for (std::uint32_t x = 0; x < shape.size.width; ++x)
        target[(y * shape.size.width + x) * shape.samples] =
            row[plane.dx == 1 ? x : std::min(x / plane.dx, plane.w - 1)];
    }
  }
  // Nobody subsamples green and blue.
  const bool is_ycbcr =
      shape.samples == 3 && (picture->color_space == OPJ_CLRSPC_SYCC || picture->comps[1].dx > 1);
  const double full = std::ldexp(1, static_cast<int>(picture->comps[0].prec)) - 1;
  for (std::size_t at = 0; at < samples.size() && is_ycbcr; at += 3)
    ycbcr_to_rgb(&samples[at], full);
  return samples;
}

}  // namespace tilewave::detail
