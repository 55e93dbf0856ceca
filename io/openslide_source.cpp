#include "tilewave/io/openslide_source.hpp"

#include <fmt/core.h>
#include <openslide.h>
#include <tiffio.h>

#include <charconv>

#include "tilewave/io/file.hpp"
#include "tilewave/io/pixel_size.hpp"

namespace tilewave::detail {
namespace {

using Slide = std::unique_ptr<openslide_t, decltype(&openslide_close)>;

/// OpenSlide lets libtiff print, and reports the same faults itself.
void silence_libtiff() {
  TIFFSetWarningHandler(nullptr);
  TIFFSetErrorHandler(nullptr);
}

void check(const Slide& slide, const std::filesystem::path& path) {
  const char* error = slide ? openslide_get_error(slide.get()) : "unknown format";
  if (error != nullptr)
    fail_on(path, fmt::format("OpenSlide cannot read it ({})", error), copy_again);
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

SourceInfo describe(const Slide& slide, const std::filesystem::path& path) {
  SourceInfo info{path, fmt::format("{} slide, through OpenSlide",
                                    property(slide, OPENSLIDE_PROPERTY_NAME_VENDOR))};
  ImageInfo full{{},
                 rgb_format,
                 plausible_mpp({number(slide, OPENSLIDE_PROPERTY_NAME_MPP_X),
                                number(slide, OPENSLIDE_PROPERTY_NAME_MPP_Y)},
                               number(slide, OPENSLIDE_PROPERTY_NAME_OBJECTIVE_POWER))};
  openslide_get_level0_dimensions(slide.get(), &full.size.width, &full.size.height);
  for (int level = 0; level < openslide_get_level_count(slide.get()); ++level) {
    Size size;
    openslide_get_level_dimensions(slide.get(), level, &size.width, &size.height);
    info.levels.push_back(full.resampled(size));
  }
  const double tile = number(slide, "openslide.level[0].tile-width");
  if (tile == number(slide, "openslide.level[0].tile-height")) {
    info.stored_tile = static_cast<Index>(tile);
  }
  return info;
}

class OpenSlideSource final : public ImageSource {
 public:
  OpenSlideSource(Slide slide, const std::filesystem::path& path)
      : ImageSource(describe(slide, path)), slide_(std::move(slide)) {
    const std::string_view colour = property(slide_, OPENSLIDE_PROPERTY_NAME_BACKGROUND_COLOR);
    std::from_chars(colour.begin(), colour.end(), background_, 16);
  }

  /// OpenSlide resamples a reduced level by the fraction at which a request starts. Requests on a
  /// fixed grid keep the pixels independent of who asks for them.
  Index read(int level, const View& pixels, Scratch& scratch) const override {
    if (level == 0) {
      read_block(0, pixels.box, pixels, scratch);
      return 1;
    }
    constexpr Index side = 256;
    Index blocks = 0;
    for (Index y = pixels.box.begin.y / side * side; y < pixels.box.end.y; y += side) {
      for (Index x = pixels.box.begin.x / side * side; x < pixels.box.end.x; x += side, ++blocks) {
        read_block(level, Box::at({x, y}, {side, side}), pixels, scratch);
      }
    }
    return blocks;
  }

 private:
  void read_block(int level, const Box& block, const View& pixels, Scratch& scratch) const {
    const Scratch::Scope scope(scratch);
    const auto argb = scratch.array<std::uint32_t>(block.size().pixels());
    const double factor = openslide_get_level_downsample(slide_.get(), level);
    openslide_read_region(slide_.get(), argb.data(),
                          std::llround(static_cast<double>(block.begin.x) * factor),
                          std::llround(static_cast<double>(block.begin.y) * factor), level,
                          block.width(), block.height());
    check(slide_, info().path);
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
      }
    }
  }

  Slide slide_;
  std::uint32_t background_ = 0xffffff;
};

}  // namespace

std::string openslide_vendor(const std::filesystem::path& path) {
  silence_libtiff();
  const char* vendor = openslide_detect_vendor(path.c_str());
  return vendor != nullptr ? vendor : "";
}

SourcePtr open_with_openslide(const std::filesystem::path& path) {
  silence_libtiff();
  Slide slide(openslide_open(path.c_str()), openslide_close);
  check(slide, path);
  return std::make_shared<OpenSlideSource>(std::move(slide), path);
}

}  // namespace tilewave::detail
