#include "tilewave/io/png/png.hpp"

#include <fmt/core.h>
#include <png.h>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/memory_source.hpp"
#include "tilewave/io/orientation.hpp"
#include "tilewave/io/pixel_size.hpp"

namespace tilewave::detail {
namespace {

[[noreturn]] void throw_error(png_structp /*png*/, png_const_charp message) {
  throw Error(message);
}

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

/// `Writing` chooses between libpng's two kinds of state.
template <bool Writing>
struct Png {
  Png()
      : png((Writing ? png_create_write_struct : png_create_read_struct)(
            PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() {
    if constexpr (Writing) {
      png_destroy_write_struct(&png, &info);
    } else {
      png_destroy_read_struct(&png, &info, nullptr);
    }
  }

  png_structp png;
  png_infop info;
};

void take_bytes(png_structp png, png_bytep target, std::size_t count) {
  auto& rest = *static_cast<ConstBytes*>(png_get_io_ptr(png));
  if (count > rest.size()) throw Error("the file ends early");
  std::memcpy(target, rest.data(), count);
  rest = rest.subspan(count);
}

void give_bytes(png_structp png, png_bytep source, std::size_t count) {
  auto& file = *static_cast<std::vector<std::byte>*>(png_get_io_ptr(png));
  const ConstBytes bytes = std::as_bytes(std::span(source, count));
  file.insert(file.end(), bytes.begin(), bytes.end());
}

ImageInfo read_header(const Png<false>& file, ConstBytes& rest, bool stored_values) {
  png_set_read_fn(file.png, &rest, take_bytes);
  png_read_info(file.png, file.info);
  const bool is_deep = png_get_bit_depth(file.png, file.info) == 16;
  const int colours = png_get_color_type(file.png, file.info);
  const bool has_colour = (colours & PNG_COLOR_MASK_COLOR) != 0 &&
                          !(stored_values && colours == PNG_COLOR_TYPE_PALETTE);
  return {{png_get_image_width(file.png, file.info), png_get_image_height(file.png, file.info)},
          {is_deep ? SampleType::uint16 : SampleType::uint8, has_colour ? 3 : 1},
          plausible_mpp({1e6 / png_get_x_pixels_per_meter(file.png, file.info),
                         1e6 / png_get_y_pixels_per_meter(file.png, file.info)})};
}

/// Leaves each sample as it is stored, but for those of pixels that are quite transparent.
void keep_values(const Png<false>& file) {
  png_set_packing(file.png);
  if ((png_get_color_type(file.png, file.info) & PNG_COLOR_MASK_ALPHA) == 0) return;
  png_set_read_user_transform_fn(file.png, [](png_structp, png_row_infop row, png_bytep bytes) {
    const int size = row->bit_depth / 8;
    const int kept = (row->channels - 1) * size;
    for (Index x = 0; x < row->width; ++x) {
      const png_byte* pixel = bytes + x * (kept + size);
      const bool is_clear = (pixel[kept] | pixel[kept + size - 1]) == 0;
      for (int at = 0; at < kept; ++at) bytes[x * kept + at] = is_clear ? 0 : pixel[at];
    }
  });
  png_set_user_transform_info(file.png, nullptr, png_get_bit_depth(file.png, file.info),
                              png_get_channels(file.png, file.info) - 1);
}

void show_on_white(const Png<false>& file) {
  const png_uint_16 full = png_get_bit_depth(file.png, file.info) == 16 ? 0xffff : 0xff;
  const png_color_16 white{0, full, full, full, full};
  png_set_expand(file.png);
  png_set_background(file.png, &white, PNG_BACKGROUND_GAMMA_SCREEN, 0, 1);
}

void decode(bool stored_values, ConstBytes bytes, const View& pixels) {
  const Png<false> file;
  const ImageInfo info = read_header(file, bytes, stored_values);
  if (info.size != pixels.box.size() || info.format != pixels.format) {
    throw Error("it changed while it was open");
  }
  (stored_values ? keep_values : show_on_white)(file);
  png_set_swap(file.png);
  const int passes = png_set_interlace_handling(file.png);
  png_read_update_info(file.png, file.info);
  ensure(static_cast<Index>(png_get_rowbytes(file.png, file.info)) == pixels.row_stride,
         "libpng gives rows of another format");
  for (int pass = 0; pass < passes; ++pass) {
    for (Index y = 0; y < pixels.height(); ++y) {
      png_read_row(file.png, pixels.row<png_byte>(y), nullptr);
    }
  }
  png_read_end(file.png, nullptr);
}

}  // namespace

SourcePtr open_png(const std::filesystem::path& path, bool stored_values) {
  const std::vector<std::byte> bytes = InputFile(path).read_all();
  ConstBytes rest = bytes;
  ImageInfo info;
  int orientation = 1;
  Index frames = 1;
  try {
    const Png<false> file;
    png_set_keep_unknown_chunks(file.png, PNG_HANDLE_CHUNK_ALWAYS,
                                reinterpret_cast<png_const_bytep>("acTL"), 1);
    info = read_header(file, rest, stored_values);
    png_unknown_chunkp animation = nullptr;
    if (png_get_unknown_chunks(file.png, file.info, &animation) > 0 && animation->size >= 4)
      frames = png_get_uint_32(animation->data);
    png_uint_32 length = 0;
    if (png_bytep exif = nullptr; png_get_eXIf_1(file.png, file.info, &length, &exif) != 0)
      orientation = exif_orientation(std::as_bytes(std::span(exif, length)));
  } catch (const Error& error) {
    fail_on(path, fmt::format("the PNG header cannot be read ({})", error.what()), copy_again);
  }
  if (frames > 1)
    fail_on(path, fmt::format("it is an animation of {} frames", frames),
            "save them as a TIFF stack");
  return oriented(decoded_once({path, "PNG", {info}}, std::bind_front(decode, stored_values)),
                  orientation);
}

std::vector<std::byte> encode_png(const ConstView& pixels) {
  std::vector<std::byte> bytes;
  const Png<true> file;
  png_set_write_fn(file.png, &bytes, give_bytes, [](png_structp) {});
  png_set_IHDR(file.png, file.info, pixels.width(), pixels.height(),
               static_cast<int>(pixels.format.sample_bits()),
               pixels.format.channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(file.png, 3);
  png_write_info(file.png, file.info);
  png_set_swap(file.png);
  for (Index y = 0; y < pixels.height(); ++y) png_write_row(file.png, pixels.row<png_byte>(y));
  png_write_end(file.png, nullptr);
  return bytes;
}

}  // namespace tilewave::detail
