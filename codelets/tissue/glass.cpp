#include "tilewave/codelets/tissue/glass.hpp"

#include "tilewave/codelets/tissue/classifier.hpp"
#include "tilewave/codelets/tissue/tissue.hpp"

namespace tilewave {
namespace detail {
namespace {

using Colour = std::array<int, 3>;

int least_of(const Colour& colour) { return std::min({colour[0], colour[1], colour[2]}); }
int most_of(const Colour& colour) { return std::max({colour[0], colour[1], colour[2]}); }
int sum_of(const Colour& colour) { return colour[0] + colour[1] + colour[2]; }
bool is_white(const Colour& colour) { return least_of(colour) >= 253; }

/// Lamps and old mountant turn glass yellow. A tint that a stain could give must be fainter.
bool could_be_glass(const Colour& colour) {
  const int least = least_of(colour);
  const int most = most_of(colour);
  const int percent = least == colour[2] ? 25 : least == colour[0] ? 15 : 10;
  return most >= 60 && 100 * (most - least) <= percent * most;
}

/// An overview's pixels, without the black and the pure white that scanners fill gaps with.
struct SortedPixels {
  std::vector<Colour> even;  ///< Like their neighbours, and of a colour that glass can have.
  std::vector<Colour> others;
  Index white = 0;
};

SortedPixels sort_pixels(const ConstView& rgb) {
  const auto colour_at = [&](Index x, Index y) {
    const std::uint8_t* pixel = rgb.row<std::uint8_t>(std::clamp<Index>(y, 0, rgb.height() - 1)) +
                                3 * std::clamp<Index>(x, 0, rgb.width() - 1);
    return Colour{pixel[0], pixel[1], pixel[2]};
  };
  SortedPixels sorted;
  for (Index at = 0; at < rgb.box.size().pixels(); ++at) {
    const Point place{at % rgb.width(), at / rgb.width()};
    const Colour own = colour_at(place.x, place.y);
    sorted.white += is_white(own) ? 1 : 0;
    if (is_white(own) || most_of(own) <= TissueClassifier::blackest) continue;
    int step = 0;
    bool touches_white = false;
    for (int near = 0; near < 9; ++near) {
      const Colour other = colour_at(place.x + near % 3 - 1, place.y + near / 3 - 1);
      touches_white = touches_white || is_white(other);
      for (int channel = 0; channel < 3; ++channel)
        step = std::max(step, std::abs(other[channel] - own[channel]));
    }
    if (!touches_white)
      (step <= 3 && could_be_glass(own) ? sorted.even : sorted.others).push_back(own);
  }
  return sorted;
}

Colour ranked(std::vector<Colour>& colours, Index percent, int (*brightness)(const Colour&)) {
  const auto chosen = colours.begin() + (std::ssize(colours) - 1) * percent / 100;
  std::nth_element(colours.begin(), chosen, colours.end(), [&](const Colour& a, const Colour& b) {
    return std::pair(brightness(a), a) < std::pair(brightness(b), b);
  });
  return *chosen;
}

std::optional<Colour> glass_among(SortedPixels& sorted) {
  const Index even = std::ssize(sorted.even);
  if (even < std::max<Index>(4, std::ssize(sorted.others) / 500)) return std::nullopt;
  const Colour glass = ranked(sorted.even, 80, sum_of);
  // Tissue is never brighter than the glass, so this would be a label or a shadow.
  const auto brighter =
      std::count_if(sorted.others.begin(), sorted.others.end(),
                    [&](const Colour& other) { return sum_of(other) > sum_of(glass) + 18; });
  return 4 * brighter <= even ? std::optional(glass) : std::nullopt;
}

}  // namespace

std::vector<double> estimate_glass(const ConstView& overview) {
  SortedPixels sorted = sort_pixels(overview);
  if (const std::optional<Colour> glass = glass_among(sorted))
    return {1.0 * (*glass)[0], 1.0 * (*glass)[1], 1.0 * (*glass)[2], 1};
  if (20 * sorted.white > overview.box.size().pixels()) return {255, 255, 255, 1};
  // A picture of nothing but tissue, under a lamp that may be dim.
  const double brightest = sorted.others.empty() ? 0 : most_of(ranked(sorted.others, 99, most_of));
  const double lamp =
      brightest > 0 && brightest < 200 ? 1.2 * brightest : std::max(240.0, brightest);
  return {lamp, lamp, lamp, 0};
}

}  // namespace detail

Glass Glass::of(std::span<const double> numbers) {
  if (numbers.size() != 4) throw UsageError("the glass is described by four numbers");
  return {{numbers[0], numbers[1], numbers[2]}, numbers[3] != 0};
}

std::array<double, 3> Glass::gains() const {
  std::array<double, 3> all{1, 1, 1};
  const double least = std::max(238.0, std::max({colour[0], colour[1], colour[2]}) - 6);
  for (std::size_t channel = 0; channel < 3 && is_seen; ++channel)
    all.at(channel) = std::max(1.0, least / colour.at(channel));
  return all;
}

}  // namespace tilewave
