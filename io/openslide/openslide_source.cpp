#include "tilewave/io/openslide/openslide_source.hpp"

#include <fmt/core.h>
#include <openslide.h>

#include <array>
#include <charconv>
#include <mutex>

#include "tilewave/io/bad_tiles.hpp"
#include "tilewave/io/checked_levels.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/format.hpp"
#include "tilewave/io/jpeg/jpeg.hpp"
#include "tilewave/io/jpeg/ycbcr.hpp"
#include "tilewave/io/openslide/dicom.hpp"
#include "tilewave/io/openslide/unread_parts.hpp"
#include "tilewave/io/pixel_size.hpp"

namespace tilewave::detail {
namespace {

using Slide = std::shared_ptr<openslide_t>;

Slide open_slide(const std::filesystem::path& path) {
  openslide_t* opened = openslide_open(path.c_str());
  Slide slide = opened != nullptr ? Slide(opened, openslide_close) : nullptr;
  if (const char* error = slide ? openslide_get_error(opened) : "unknown format")
    fail_on(path, fmt::format("OpenSlide cannot read it ({})", error), copy_again);
  return slide;
}

std::string_view property(const Slide& slide, const char* name) {
  const char* value = openslide_get_property_value(slide.get(), name);
  return value != nullptr ? value : "";
}

double number(const Slide& slide, const char* name) {
  const std::string_view text = property(slide, name);
  double value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

Box bounds_of(const Slide& slide) {
  Size size;
  openslide_get_level0_dimensions(slide.get(), &size.width, &size.height);
  const auto stated = [&](const char* name) {
    return Index{saturate<std::int32_t>(number(slide, name))};
  };
  const Box bounds =
      Box::at({stated(OPENSLIDE_PROPERTY_NAME_BOUNDS_X), stated(OPENSLIDE_PROPERTY_NAME_BOUNDS_Y)},
              {stated(OPENSLIDE_PROPERTY_NAME_BOUNDS_WIDTH),
               stated(OPENSLIDE_PROPERTY_NAME_BOUNDS_HEIGHT)});
  return bounds.empty() ? Box::of(size) : bounds;
}

void check_nothing_is_dropped(const Slide& slide, const std::filesystem::path& path,
                              std::optional<int> plane) {
  const UnreadParts unread =
      unread_parts(path, [&](const char* name) { return property(slide, name); });
  constexpr std::string_view convert = "convert it to OME-TIFF, as with Bio-Formats or QuPath";
  if (unread.has_fluorescence)
    fail_on(path, "it holds fluorescence channels, which OpenSlide passes over", convert);
  if (plane.value_or(static_cast<int>(unread.planes)) > 1) {
    fail_on(path,
            fmt::format("it has {} focal plane(s), and OpenSlide reads only the main one",
                        unread.planes),
            fmt::format("take that with --plane 1, or {}", convert));
  }
}

/// Some converters label JPEG tiles as RGB though they are YCbCr. After 4.0.0, OpenSlide believes
/// that.
bool comes_as_ycbcr(const Slide& slide, const std::filesystem::path& path) {
  if (property(slide, "dicom.PhotometricInterpretation") != "RGB" ||
      openslide_version().starts_with("4.0.0"))
    return false;
  const std::vector<std::filesystem::path> parts = SlideParts().of(path);
  const auto is_smaller = [](const auto& a, const auto& b) {
    return FileStamp(a).bytes < FileStamp(b).bytes;
  };
  return is_plainly_ycbcr(
      first_dicom_frame(*std::max_element(parts.begin(), parts.end(), is_smaller)));
}

SourceInfo describe(const Slide& slide, const std::filesystem::path& path) {
  SourceInfo info{path, fmt::format("{} slide, through OpenSlide",
                                    property(slide, OPENSLIDE_PROPERTY_NAME_VENDOR))};
  ImageInfo full{{},
                 rgb_format,
                 plausible_mpp({number(slide, OPENSLIDE_PROPERTY_NAME_MPP_X),
                                number(slide, OPENSLIDE_PROPERTY_NAME_MPP_Y)},
                               number(slide, OPENSLIDE_PROPERTY_NAME_OBJECTIVE_POWER))};
  const Box bounds = bounds_of(slide);
  full.size = bounds.size();
  info.bounds_corner = bounds.begin;
  Size canvas;
  openslide_get_level0_dimensions(slide.get(), &canvas.width, &canvas.height);
  for (int level = 0; level < openslide_get_level_count(slide.get()); ++level) {
    Size size;
    openslide_get_level_dimensions(slide.get(), level, &size.width, &size.height);
    const auto reduced = [factor =
                              openslide_get_level_downsample(slide.get(), level)](Index pixels) {
      return std::max<Index>(1, std::llround(static_cast<double>(pixels) / factor));
    };
    if (full.size != canvas) size = {reduced(full.size.width), reduced(full.size.height)};
    info.levels.push_back(full.resampled(size));
  }
  const double tile = number(slide, "openslide.level[0].tile-width");
  if (tile == number(slide, "openslide.level[0].tile-height") && tile >= 1 &&
      std::fmod(static_cast<double>(bounds.begin.x), tile) +
              std::fmod(static_cast<double>(bounds.begin.y), tile) ==
          0) {
    info.stored_tile = static_cast<Index>(tile);
  }
  return info;
}

class OpenSlideSource final : public ImageSource {
 public:
  OpenSlideSource(Slide slide, const std::filesystem::path& path)
      : ImageSource(describe(slide, path)),
        corner_(bounds_of(slide).begin),
        is_ycbcr_(comes_as_ycbcr(slide, path)),
        slide_(std::move(slide)) {
    const std::string_view colour = property(slide_, OPENSLIDE_PROPERTY_NAME_BACKGROUND_COLOR);
    std::from_chars(colour.begin(), colour.end(), background_, 16);
  }

  /// OpenSlide resamples a reduced level by the fraction at which a request starts. Requests on a
  /// fixed grid keep the pixels independent of who asks for them.
  Index read(int level, const View& pixels, Scratch& scratch) const override {
    const Size size = info().levels[level].size;
    Slide slide = current();
    if (level == 0 && read_block(slide, 0, pixels.box, pixels, scratch)) return 1;
    // At the first level, these are only needed to find the damage.
    const Index side = level == 0 && info().stored_tile > 0 ? info().stored_tile : 256;
    Index blocks = 0;
    for (Index y = pixels.box.begin.y / side * side; y < pixels.box.end.y; y += side) {
      for (Index x = pixels.box.begin.x / side * side; x < pixels.box.end.x; x += side, ++blocks) {
        const Box block = Box::at({x, y}, {side, side});
        if (read_block(slide, level, block, pixels, scratch)) continue;
        // An error stays with its handle, and may have been another worker's.
        slide = open_slide(info().path);
        if (read_block(slide, level, block, pixels, scratch)) continue;
        const std::array colour{std::byte(background_ >> 16 & 255),
                                std::byte(background_ >> 8 & 255), std::byte(background_ & 255)};
        fail_on_tile(info(), "tile", level, intersection(block, Box::of(size)),
                     openslide_get_error(slide.get()), Pixel(colour.data(), std::ssize(colour)));
      }
    }
    return blocks;
  }

 private:
  Slide current() const {
    const std::lock_guard lock(mutex_);
    if (openslide_get_error(slide_.get()) != nullptr) slide_ = open_slide(info().path);
    return slide_;
  }

  bool read_block(const Slide& slide, int level, const Box& block, const View& pixels,
                  Scratch& scratch) const {
    const Scratch::Scope scope(scratch);
    const auto argb = scratch.array<std::uint32_t>(block.size().pixels());
    const double factor = openslide_get_level_downsample(slide.get(), level);
    openslide_read_region(slide.get(), argb.data(),
                          corner_.x + std::llround(static_cast<double>(block.begin.x) * factor),
                          corner_.y + std::llround(static_cast<double>(block.begin.y) * factor),
                          level, block.width(), block.height());
    if (openslide_get_error(slide.get()) != nullptr) return false;
    const View target = pixels.part(intersection(block, pixels.box));
    const Point offset = target.box.begin - block.begin;
    for (Index y = 0; y < target.height(); ++y) {
      const std::uint32_t* from = &argb[(offset.y + y) * block.width() + offset.x];
      auto* to = target.row<std::uint8_t>(y);
      for (Index x = 0; x < target.width(); ++x) {
        // The colours come multiplied by their opacity.
        const std::uint32_t clear = 255 - (from[x] >> 24);
        for (const int shift : {16, 8, 0}) {
          *to++ = (from[x] >> shift & 255) + clear * (background_ >> shift & 255) / 255;
        }
        if (is_ycbcr_ && clear == 0) ycbcr_to_rgb(to - 3, 255);
      }
    }
    return true;
  }

  Point corner_;
  bool is_ycbcr_;
  mutable std::mutex mutex_;
  mutable Slide slide_;
  std::uint32_t background_ = 0xffffff;
};

}  // namespace

std::string openslide_vendor(const std::filesystem::path& path) {
  const char* vendor = openslide_detect_vendor(path.c_str());
  return vendor != nullptr ? vendor : "";
}

SourcePtr open_with_openslide(const std::filesystem::path& path, std::optional<int> plane) {
  const Slide slide = open_slide(path);
  check_nothing_is_dropped(slide, path, plane);
  return with_checked_levels(std::make_shared<OpenSlideSource>(slide, path));
}

}  // namespace tilewave::detail

std::string tilewave::openslide_version() { return openslide_get_version(); }
