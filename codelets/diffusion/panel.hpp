#pragma once

#include <array>
#include <cstring>

#include "tilewave/core/pixels/view.hpp"

namespace tilewave::detail {

/// So many lines at once hide the latency of a division.
constexpr Index panel_lanes = 32;
/// Pixels along the lines that are moved at once.
constexpr Index panel_chunk = 16;
template <class T>
using Lanes = std::array<T, panel_lanes>;

/// Neighbouring lines of a `float32` image, which it turns into a row of lanes for each sample
/// along them, and back. Lanes without a line get zeros.
template <class Byte>
class Panel {
 public:
  /// `first` counts from the view's corner. Lines along x lie one below the other, and the others
  /// side by side.
  Panel(const BasicView<Byte>& image, Axis axis, Point first, Index lines)
      : start_(image.template row<float>(first.y, first.z) + first.x * image.format.channels),
        stride_((axis == Axis::z ? image.plane_stride : image.row_stride) / Index{sizeof(float)}),
        channels_(image.format.channels),
        lines_(lines),
        is_along_x_(axis == Axis::x) {}

  void gather(Index first_pixel, Index pixels, Lanes<float>* rows) const {
    if (lines_ < panel_lanes) std::fill_n(rows, pixels * channels_, Lanes<float>{});
    move(first_pixel, pixels, rows);
  }
  void scatter(Index first_pixel, Index pixels, const Lanes<float>* rows) const {
    move(first_pixel, pixels, rows);
  }

  /// The processor does not foresee so many rows by itself. Each call asks for a share of them,
  /// so that the loads overlap with arithmetic.
  void prefetch(Index first_pixel, Index share) const {
    constexpr Index cache_line = 64 / sizeof(float);
    constexpr Index rows = panel_lanes / panel_chunk;
    static_assert(panel_chunk == cache_line);
    const float* samples =
        is_along_x_ ? start_ + share * rows * stride_ + (first_pixel + panel_chunk) * channels_ - 1
                    : start_ + (first_pixel + share) * stride_;
    for (Index channel = 0; channel < channels_; ++channel) {
      for (Index row = 0; row < rows; ++row) {
        fetch(samples + (is_along_x_ ? row * stride_ - channel * cache_line
                                     : (channel * rows + row) * cache_line));
      }
    }
    if (!is_along_x_) fetch(samples + panel_lanes * channels_ - 1);
  }

 private:
  static constexpr bool reads = std::is_const_v<Byte>;
  using Sample = std::conditional_t<reads, const float, float>;
  using Lane = std::conditional_t<reads, float, const float>;
  using Row = std::conditional_t<reads, Lanes<float>, const Lanes<float>>;

  static void fetch(const float* sample) {
    __builtin_prefetch(sample, 0, 2);
    asm volatile("");  // Else GCC takes the loop around it for empty.
  }

  static void move_one(Sample& sample, Lane& lane) {
    if constexpr (reads) {
      lane = sample;
    } else {
      sample = lane;
    }
  }

  static void transpose_four(const float* from, Index from_stride, float* to, Index to_stride) {
    using Four = float __attribute__((vector_size(16)));
    const auto row = [=](Index at) {
      Four four;
      std::memcpy(&four, from + at * from_stride, sizeof four);
      return four;
    };
    const auto put = [=](Index at, Four four) {
      std::memcpy(to + at * to_stride, &four, sizeof four);
    };
    const Four upper_left = __builtin_shufflevector(row(0), row(1), 0, 4, 1, 5);
    const Four upper_right = __builtin_shufflevector(row(0), row(1), 2, 6, 3, 7);
    const Four lower_left = __builtin_shufflevector(row(2), row(3), 0, 4, 1, 5);
    const Four lower_right = __builtin_shufflevector(row(2), row(3), 2, 6, 3, 7);
    put(0, __builtin_shufflevector(upper_left, lower_left, 0, 1, 4, 5));
    put(1, __builtin_shufflevector(upper_left, lower_left, 2, 3, 6, 7));
    put(2, __builtin_shufflevector(upper_right, lower_right, 0, 1, 4, 5));
    put(3, __builtin_shufflevector(upper_right, lower_right, 2, 3, 6, 7));
  }

  void move(Index first_pixel, Index pixels, Row* rows) const {
    if (is_along_x_) return transpose(start_ + first_pixel * channels_, pixels * channels_, rows);
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      Sample* samples = start_ + (first_pixel + pixel) * stride_;
      Lane* lanes = rows[pixel * channels_].data();
      if (lines_ == panel_lanes && channels_ == 1) {
        copy_row(samples, lanes);
      } else if (lines_ == panel_lanes && channels_ == 3) {
        split(samples, lanes, panel_lanes, 3);
      } else {
        split(samples, lanes, lines_, channels_);
      }
    }
  }

  /// A plain loop would become a call of `memmove`.
  static void copy_row(Sample* samples, Lane* lanes) {
    using Eight = float __attribute__((vector_size(32)));
    for (Index at = 0; at < panel_lanes; at += 8) {
      Eight eight;
      std::memcpy(&eight, reads ? samples + at : lanes + at, sizeof eight);
      if constexpr (reads) {
        std::memcpy(lanes + at, &eight, sizeof eight);
      } else {
        std::memcpy(samples + at, &eight, sizeof eight);
      }
    }
  }

  static void split(Sample* __restrict samples, Lane* __restrict lanes, Index lines,
                    Index channels) {
    for (Index line = 0; line < lines; ++line) {
      for (Index channel = 0; channel < channels; ++channel)
        move_one(samples[line * channels + channel], lanes[channel * panel_lanes + line]);
    }
  }

  void transpose(Sample* corner, Index samples, Row* rows) const {
    const Index stride = stride_;
    const Index even_lines = lines_ / 4 * 4;
    const Index even_samples = samples / 4 * 4;
    for (Index line = 0; line < even_lines; line += 4) {
      for (Index at = 0; at < even_samples; at += 4) {
        if constexpr (reads) {
          transpose_four(corner + line * stride + at, stride, &rows[at][line], panel_lanes);
        } else {
          transpose_four(&rows[at][line], panel_lanes, corner + line * stride + at, stride);
        }
      }
    }
    if (even_lines == lines_ && even_samples == samples) return;
    for (Index line = 0; line < lines_; ++line) {
      for (Index at = line < even_lines ? even_samples : 0; at < samples; ++at)
        move_one(corner[line * stride + at], rows[at][line]);
    }
  }

  Sample* start_;
  Index stride_;
  Index channels_;
  Index lines_;
  bool is_along_x_;
};

}  // namespace tilewave::detail
