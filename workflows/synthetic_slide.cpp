#include "tilewave/workflows/synthetic_slide.hpp"

#include <fmt/core.h>

#include <array>
#include <numbers>

namespace tilewave {
namespace {

using Colour = std::array<double, 3>;
constexpr Colour glass{243, 243, 245};
constexpr Colour pale_stroma{240, 205, 222};
constexpr Colour dense_stroma{218, 140, 182};
constexpr Colour pale_nucleus{118, 78, 156};
constexpr Colour dark_nucleus{62, 34, 108};
constexpr Colour red_cell{205, 36, 62};

/// Each square of this side holds the centre of at most one cell.
constexpr Index cell_spacing = 22;

Colour mix(const Colour& a, const Colour& b, double share) {
  return {a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share};
}

/// Independent streams of random numbers.
enum Stream {
  outline,
  gaps,
  fibres,
  grain,
  crowding,
  presence,
  across,
  down,
  size,
  shape,
  angle,
  shade
};

class SyntheticSlide final : public ImageSource {
 public:
  SyntheticSlide(Size pixels, std::uint64_t seed)
      : ImageSource({.kind = "synthetic", .levels = {{pixels, rgb_format, PerAxis{0.5, 0.5}}}}),
        extent_{static_cast<double>(pixels.width), static_cast<double>(pixels.height)},
        seed_(seed) {}

  Index read(int /*level*/, const View& pixels, Scratch& /*scratch*/) const override {
    for (Index y = 0; y < pixels.height(); ++y) {
      for (Index x = 0; x < pixels.width(); ++x) {
        const Point at = pixels.box.begin + Point{x, y};
        blend(pixels, at, background(at), 1);
      }
    }
    const Box near = pixels.box.grown({cell_spacing, cell_spacing});
    for (Index y = near.begin.y / cell_spacing; y <= near.end.y / cell_spacing; ++y) {
      for (Index x = near.begin.x / cell_spacing; x <= near.end.x / cell_spacing; ++x) {
        draw_cell(pixels, {x, y});
      }
    }
    return 0;
  }

 private:
  /// From 0 to 1. The mixing is SplitMix64's.
  double random(Stream stream, Point at) const {
    std::uint64_t bits = (seed_ * 16 + stream) * 0xd1342543de82ef95U +
                         static_cast<std::uint64_t>(at.x + (at.y << 32)) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return static_cast<double>(static_cast<Index>(bits >> 11)) * 0x1p-53;
  }

  /// Random values at whole coordinates, which are not negative, joined smoothly.
  double noise(Stream stream, double x, double y) const {
    const Point corner{static_cast<Index>(x), static_cast<Index>(y)};
    const auto ease = [](double a, double b, double t) {
      return a + (b - a) * t * t * (3 - 2 * t);
    };
    const auto along = [&](Index row) {
      return ease(random(stream, corner + Point{0, row}), random(stream, corner + Point{1, row}),
                  x - static_cast<double>(corner.x));
    };
    return ease(along(0), along(1), y - static_cast<double>(corner.y));
  }

  /// About how many pixels a place lies inside the tissue; negative on the glass.
  double depth_in_tissue(double x, double y) const {
    const double u = x / extent_.x;
    const double v = y / extent_.y;
    const double radius = std::sqrt((u - 0.5) * (u - 0.5) + (v - 0.5) * (v - 0.5));
    const double depth =
        (0.3 + 0.18 * noise(outline, 5 * u, 5 * v) - radius) * std::min(extent_.x, extent_.y);
    return depth < 0 ? depth : std::min(depth, 200 * (noise(gaps, x / 170, y / 170) - 0.13));
  }

  Colour background(Point at) const {
    const auto x = static_cast<double>(at.x);
    const auto y = static_cast<double>(at.y);
    const double cover = std::min(depth_in_tissue(x, y) / 3, 1.0);
    if (cover <= 0) return glass;
    const double density =
        0.8 * noise(fibres, (x + y) / 40, (x + 3 * y) / 22) + 0.2 * random(grain, at);
    return mix(glass, mix(pale_stroma, dense_stroma, density), cover);
  }

  void draw_cell(const View& pixels, Point square) const {
    const double x =
        (static_cast<double>(square.x) + 0.15 + 0.7 * random(across, square)) * cell_spacing;
    const double y =
        (static_cast<double>(square.y) + 0.15 + 0.7 * random(down, square)) * cell_spacing;
    if (x < 0 || y < 0 || depth_in_tissue(x, y) < 10) return;
    const double crowd = noise(crowding, x / 600, y / 600);
    const bool is_red = random(presence, square) > 0.985;
    if (!is_red && random(presence, square) > 0.12 + 0.85 * crowd * crowd) return;

    const double minor = is_red ? 5 : 4.5 + 2.5 * random(size, square);
    const double major = minor * (is_red ? 1 : 1 + 0.5 * random(shape, square));
    const double cosine = std::cos(std::numbers::pi * random(angle, square));
    const double sine = std::sqrt(1 - cosine * cosine);
    const Box around = Box::at({std::lround(x), std::lround(y)}, {1, 1}).grown({12, 12});
    const Box box = intersection(around, pixels.box);
    for (Point at = box.begin; at.y < box.end.y; ++at.y) {
      for (at.x = box.begin.x; at.x < box.end.x; ++at.x) {
        const double dx = static_cast<double>(at.x) - x;
        const double dy = static_cast<double>(at.y) - y;
        const double u = (dx * cosine + dy * sine) / major;
        const double v = (dy * cosine - dx * sine) / minor;
        const double cover = std::min((1 - std::sqrt(u * u + v * v)) * minor + 0.5, 1.0);
        if (cover <= 0) continue;
        const double darkness = 0.6 * random(shade, square) + 0.4 * random(grain, at);
        blend(pixels, at, is_red ? red_cell : mix(pale_nucleus, dark_nucleus, darkness), cover);
      }
    }
  }

  static void blend(const View& pixels, Point at, const Colour& colour, double cover) {
    auto* pixel =
        pixels.row<std::uint8_t>(at.y - pixels.box.begin.y) + 3 * (at.x - pixels.box.begin.x);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      pixel[channel] =
          static_cast<std::uint8_t>(colour[channel] * cover + pixel[channel] * (1 - cover));
    }
  }

  PerAxis extent_;
  std::uint64_t seed_;
};

}  // namespace

SourcePtr synthetic_slide(Size size, std::uint64_t seed) {
  constexpr Index longest = 1'000'000;
  if (Box::of(size).empty() || !Box::of({longest, longest}).contains(Box::of(size))) {
    throw UsageError(fmt::format("a synthetic slide's sides must be from 1 to {}, not {}", longest,
                                 to_string(size)));
  }
  return std::make_shared<SyntheticSlide>(size, seed);
}

}  // namespace tilewave
