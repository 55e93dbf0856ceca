#pragma once

#include <array>
#include <cmath>
#include <cstring>

#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/core/scratch.hpp"

/// The full features of one object. docs/features.md has their definitions.
namespace tilewave::detail {

/// Fills a row from the left.
class RowWriter {
 public:
  explicit RowWriter(std::span<double> row) : rest_(row) {}

  void add(std::span<const double> values) {
    ensure(values.size() <= rest_.size(), "a row has more values than columns");
    std::copy(values.begin(), values.end(), rest_.begin());
    rest_ = rest_.subspan(values.size());
  }
  void add(std::initializer_list<double> values) { add({values.begin(), values.size()}); }

 private:
  std::span<double> rest_;
};

/// The convex area, the solidity, and the longest and shortest Feret diameter.
void describe_hull(Object object, PerAxis pixel, RowWriter& row);

inline constexpr std::array moment_names{"mean",    "median", "min",      "max",     "sd",
                                         "entropy", "energy", "skewness", "kurtosis"};

/// To the base 2, for entropies. That of 0 is taken as 0.
class CountLogarithms {
 public:
  CountLogarithms();
  double operator()(Index count) const {
    return count < std::ssize(known_) ? known_[count] : std::log2(count);
  }

 private:
  std::span<const double> known_;
};

/// The moments of some places of a window. Its levels, from 0 to 255, are each worth `unit`.
void describe_levels(const float* levels, std::span<const std::int32_t> places, double unit,
                     RowWriter& row);
/// The same of the gradient's length, from `Gradients::squares`.
void describe_gradients(const float* squares, std::span<const std::int32_t> places, double unit,
                        RowWriter& row, Scratch& scratch);

inline constexpr std::array texture_names{"asm",
                                          "contrast",
                                          "correlation",
                                          "variance",
                                          "homogeneity",
                                          "sum_mean",
                                          "sum_variance",
                                          "sum_entropy",
                                          "entropy",
                                          "difference_variance",
                                          "difference_entropy",
                                          "imc1",
                                          "imc2"};

void describe_texture(Object object, const ConstView& grey, RowWriter& row, Scratch& scratch);

/// The pixel (x, y) of a window has the place y * stride + x. The rows have room between them.
constexpr Index window_border = 4;
constexpr Index stride_of(const Box& window) { return window.width() + 2 * window_border; }

/// The window in which an object's edges are found, and the places of pixels in it.
struct Surroundings {
  Box window;
  std::span<const std::int32_t> inside;
  std::span<const std::int32_t> ring;
};

/// The pixels beyond an object whose centres lie within some distance of one of its own.
class RingShape {
 public:
  RingShape(double width, PerAxis pixel);

  /// From an object's box to its window.
  Point margin() const;
  Surroundings around(Object object, const Box& image, Scratch& scratch) const;

 private:
  std::vector<Index> half_widths_;  ///< Of the disc, from its middle row outwards.
};

enum class Ridge : std::uint8_t { none, weak, strong };

/// For each place of a window.
struct Gradients {
  std::span<const float> values;
  std::span<const float> squares;  ///< Of Sobel's two sums, added.
  std::span<Ridge> ridges;         ///< Canny's, before they are followed.
};

Gradients find_gradients(const ConstView& window, Scratch& scratch);

/// A window of one channel of `uint8`, with its gradients and its Canny edges.
class Edges {
 public:
  /// How far the pixels lie that decide whether one is a ridge of the gradient.
  static constexpr Index reach = 6;

  Edges(const ConstView& window, Scratch& scratch);

  /// The moments of the values and of the gradient, then the count and share of the edge pixels.
  void describe(std::span<const std::int32_t> places, double unit, RowWriter& row,
                Scratch& scratch) const;

 private:
  Gradients gradients_;
};

}  // namespace tilewave::detail
