#include "tilewave/codelets/stain/estimates.hpp"

#include "tilewave/codelets/stain/maps.hpp"

namespace tilewave::detail {
namespace {

/// Tissue has an optical density above 0.15 in some channel.
constexpr int palest_tissue = 180;
constexpr std::size_t fewest_pixels = 16;
/// Radians between the extreme colours, below which they are taken for one stain.
constexpr double least_angle = 0.1;
constexpr double faintest_stain = 0.02;

std::vector<Vector> tissue_colours(const ConstView& sample) {
  std::vector<Vector> colours;
  for_each_row(sample, [&](Index y, Index z) {
    for (Index x = 0; x < sample.width(); ++x) {
      const std::uint8_t* rgb = sample.row<std::uint8_t>(y, z) + 3 * x;
      if (std::min({rgb[0], rgb[1], rgb[2]}) <= palest_tissue)
        colours.push_back({1.0 * rgb[0], 1.0 * rgb[1], 1.0 * rgb[2]});
    }
  });
  if (colours.size() < fewest_pixels) colours.clear();
  return colours;
}

Vector densities_of(const Vector& light) {
  return {density_of(light[0]), density_of(light[1]), density_of(light[2])};
}

template <class Value>
double percentile(const std::vector<Vector>& points, std::size_t percent, Value value_of) {
  std::vector<double> values(points.size());
  std::transform(points.begin(), points.end(), values.begin(), value_of);
  const auto place = values.begin() + static_cast<Index>((values.size() - 1) * percent / 100);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// The two principal axes of the points around the origin. The first comes of power iteration, and
/// the second is the longer axis of the ellipse at right angles to it.
std::array<Vector, 2> principal_axes(const std::vector<Vector>& points) {
  Matrix moments{};
  for (const Vector& point : points) {
    for (std::size_t row = 0; row < 3; ++row)
      moments.at(row) = moments.at(row) + point.at(row) * point;
  }
  Vector first{1, 1, 1};
  for (int turn = 0; turn < 200; ++turn) first = unit(moments * first);
  const Vector across = unit(cross_product(first, {1, -1, 0}));
  const Vector up = cross_product(first, across);
  const double angle = std::atan2(2 * dot(across, moments * up),
                                  dot(across, moments * across) - dot(up, moments * up)) /
                       2;
  return {first, std::cos(angle) * across + std::sin(angle) * up};
}

/// Haematoxylin absorbs more red than eosin does.
struct Found {
  Stains stains = haematoxylin_and_eosin;
  std::array<bool, 2> is_seen{};
};

Found find_stains(const std::vector<Vector>& densities) {
  if (densities.empty()) return {};
  const std::array<Vector, 2> axes = principal_axes(densities);
  const auto angle_of = [&](const Vector& point) {
    return std::atan2(dot(point, axes[1]), dot(point, axes[0]));
  };
  const auto towards = [&](double angle) {
    return std::cos(angle) * axes[0] + std::sin(angle) * axes[1];
  };
  const double lowest = percentile(densities, 1, angle_of);
  const double highest = percentile(densities, 99, angle_of);
  Found found;
  if (highest - lowest >= least_angle) {
    found = {{towards(lowest), towards(highest)}, {true, true}};
    if (found.stains.first[0] < found.stains.second[0])
      std::swap(found.stains.first, found.stains.second);
    return found;
  }
  const bool is_first =
      dot(axes[0], unit(found.stains.first)) >= dot(axes[0], unit(found.stains.second));
  (is_first ? found.stains.first : found.stains.second) = axes[0];
  found.is_seen = {is_first, !is_first};
  return found;
}

}  // namespace

Matrix basis_of(const Stains& stains) {
  return {unit(stains.first), unit(stains.second),
          unit(cross_product(stains.first, stains.second))};
}

std::vector<double> macenko_estimate(const ConstView& sample) {
  std::vector<Vector> densities = tissue_colours(sample);
  for (Vector& colour : densities) colour = densities_of(colour);
  const Found found = find_stains(densities);
  const Matrix basis = basis_of(found.stains);
  std::vector<double> numbers(basis[0].begin(), basis[0].end());
  numbers.insert(numbers.end(), basis[1].begin(), basis[1].end());
  for (const std::size_t stain : {0, 1}) {
    const Vector unmix = unmixing_of(found.stains).at(stain);
    const auto amount = [&](const Vector& point) { return dot(unmix, point); };
    const double strength = found.is_seen.at(stain) ? percentile(densities, 99, amount) : 0;
    numbers.push_back(strength >= faintest_stain ? strength : NAN);
  }
  return numbers;
}

std::vector<double> reinhard_estimate(const ConstView& sample) {
  std::vector<Vector> colours = tissue_colours(sample);
  const Matrix opponents = to_opponents();
  const auto count = static_cast<double>(colours.size());
  const double white = std::log10(255);
  Vector sum{};
  for (Vector& colour : colours) {
    colour = opponents * (Vector{white, white, white} - densities_of(to_cones * colour));
    sum = sum + colour;
  }
  std::vector<double> numbers(6, NAN);
  for (std::size_t axis = 0; axis < 3 && !colours.empty(); ++axis) {
    numbers[axis] = sum.at(axis) / count;
    double squares = 0;
    for (const Vector& colour : colours) squares += std::pow(colour.at(axis) - numbers[axis], 2);
    numbers[3 + axis] = std::sqrt(squares / count);
  }
  return numbers;
}

}  // namespace tilewave::detail
