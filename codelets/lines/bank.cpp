#include "tilewave/codelets/lines/bank.hpp"

#include <numbers>

namespace tilewave::detail {
namespace {

/// One Gaussian, and its derivative across the line.
class Filter {
 public:
  Filter(double width, double length, double degrees, bool is_odd)
      : width_(width),
        length_(length),
        cosine_(std::cos(degrees * std::numbers::pi / 180)),
        sine_(std::sin(degrees * std::numbers::pi / 180)),
        is_odd_(is_odd) {
    double total = 0;
    double bias = 0;
    for (Index y = -radius(); y <= radius(); ++y) {
      for (Index x = -radius(); x <= radius(); ++x) {
        total += mean({x, y});
        bias += shape({x, y});
      }
    }
    scale_ = 1 / total;
    bias_ = is_odd ? 0 : bias / total;
  }

  Index radius() const { return static_cast<Index>(3 * std::hypot(width_, length_) + 1e-6); }

  double mean(Point at) const {
    const double along =
        (static_cast<double>(at.x) * cosine_ - static_cast<double>(at.y) * sine_) / length_;
    // A pixel on the very edge belongs to the filter, however its sine has been rounded.
    if (std::max(std::abs(along), std::abs(across(at))) > 3 + 1e-9) return 0;
    return scale_ * std::exp(-0.5 * (along * along + across(at) * across(at)));
  }

  double shape(Point at) const {
    const double derivative =
        is_odd_ ? across(at) / width_ : (across(at) * across(at) - 1) / (width_ * width_);
    return (width_ * length_ * derivative - bias_) * mean(at);
  }

 private:
  double across(Point at) const {
    return (static_cast<double>(at.x) * sine_ + static_cast<double>(at.y) * cosine_) / width_;
  }

  double width_;
  double length_;
  double cosine_;
  double sine_;
  bool is_odd_;
  double scale_ = 1;
  double bias_ = 0;
};

void add_tap(const Filter& filter, Point at, bool is_odd, std::vector<BankTap>& taps) {
  // On an axis or a diagonal, mirror images coincide.
  const double share = at.y == 0 || at.y == at.x ? 0.5 : 1;
  std::array<double, mirrors> means{};
  std::array<double, mirrors> shapes{};
  for (int mirror = 0; mirror < mirrors; ++mirror) {
    means.at(mirror) = share * filter.mean(mirrored(at, mirror));
    shapes.at(mirror) = share * filter.shape(mirrored(at, mirror));
  }
  if (means == std::array<double, mirrors>{}) return;
  mix_mirrors(means);
  if (!is_odd) mix_mirrors(shapes);
  const auto weight = [](double value) {
    return std::abs(value) < 1e-14 ? 0 : static_cast<float>(value);
  };
  BankTap& tap = taps.emplace_back(BankTap{static_cast<int>(at.x), static_cast<int>(at.y)});
  for (int part = 0; part < mirrors; ++part) {
    tap.mean.at(part) = weight(means.at(part) / mirrors);
    tap.shape.at(part) = weight(shapes.at(part) / (is_odd ? 1 : mirrors));
  }
}

}  // namespace

FilterBank::FilterBank(const LineOptions& options, double least_mean)
    : kind(options.kind), floor(static_cast<float>(least_mean)) {
  const bool is_odd = kind == LineKind::edges;
  for (const double width : options.widths) {
    for (const double length : options.lengths) {
      for (int turn = 0; 4 * turn <= options.orientations && width != length; ++turn) {
        const double degrees = 180.0 * turn / options.orientations;
        const Filter filter(width, length, degrees, is_odd);
        const auto first_tap = static_cast<int>(taps.size());
        // The centre is left out: the kernels subtract it from all other pixels.
        for (Index x = 1; x <= filter.radius(); ++x) {
          for (Index y = 0; y <= x; ++y) add_tap(filter, {x, y}, is_odd, taps);
        }
        const auto turned = [](double angle) { return static_cast<float>(std::fmod(angle, 180)); };
        families.push_back(
            {first_tap,
             static_cast<int>(taps.size()),
             {turned(degrees), turned(180 - degrees), turned(90 - degrees), turned(90 + degrees)},
             static_cast<float>(width),
             static_cast<float>(length)});
      }
    }
  }
  for (const BankTap& tap : taps) radius = std::max(radius, tap.x);
}

}  // namespace tilewave::detail
