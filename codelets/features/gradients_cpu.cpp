#include "tilewave/codelets/features/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/features/gradients_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {

/// Arrays of a window, with a border all around. Loops run straight through the borders between its
/// rows, which makes them long enough for vector code.
class Planes {
 public:
  Planes(const Box& window, Scratch& scratch)
      : size_(window.size()),
        stride_(stride_of(window)),
        count_(stride_ * size_.height),
        scratch_(scratch) {}

  Gradients find(const ConstView& window) const {
    float* values = plane();
    for (Index y = 0; y < size_.height; ++y)
      std::copy_n(window.row<std::uint8_t>(y), size_.width, values + y * stride_);
    repeat_border(values);
    const auto squares = scratch_.array<float>(count_);
    for (Index at = 0; at < count_; ++at) squares[at] = squared_sobel(values + at);
    const auto ridges = scratch_.array<Ridge>(count_);
    const Scratch::Scope scope(scratch_);
    mark_ridges(blurred(blurred(values, stride_), 1), ridges.data());
    return {{values, squares.size()}, squares, ridges};
  }

 private:
  static constexpr Index border = window_border;

  float* plane() const {
    return scratch_.filled<float>(count_ + 2 * border * (stride_ + 1), 0).data() +
           border * (stride_ + 1);
  }

  void repeat_border(float* plane) const {
    for (float* row = plane; row < plane + count_; row += stride_) {
      std::fill_n(row - border, border, row[0]);
      std::fill_n(row + size_.width, border, row[size_.width - 1]);
    }
    for (Index away = 1; away <= border; ++away) {
      std::copy_n(plane - border, stride_, plane - border - away * stride_);
      std::copy_n(plane - border + count_ - stride_, stride_,
                  plane - border + count_ + (away - 1) * stride_);
    }
  }

  /// One pass of a Gaussian of one pixel, between numbers that lie `step` apart.
  const float* blurred(const float* from, Index step) const {
    constexpr std::array bell{0.39894347F, 0.24197145F, 0.05399113F, 0.00443186F, 0.00013383F};
    float* HWY_RESTRICT to = plane();
    for (Index at = 0; at < count_; ++at) {
      float sum = from[at] * bell[0];
      for (Index away = 4; away > 0; --away)
        sum += (from[at - away * step] + from[at + away * step]) * bell[away];
      to[at] = sum;
    }
    repeat_border(to);
    return to;
  }

  static float sobel(const float* at, Index step, Index side) {
    return 2 * (at[step] - at[-step]) +
           (at[step - side] - at[-step - side] + (at[step + side] - at[-step + side]));
  }
  float squared_sobel(const float* at) const {
    const float x = sobel(at, 1, stride_);
    const float y = sobel(at, stride_, 1);
    return x * x + y * y;
  }

  /// On a ridge, the gradient is no shorter than one pixel up and down it, as interpolated.
  void mark_ridges(const float* smooth, Ridge* HWY_RESTRICT ridges) const {
    constexpr float weak = 25.5;
    constexpr float strong = 51;
    const Index stride = stride_;
    const Index count = count_;
    float* HWY_RESTRICT lengths = plane();
    for (Index at = 0; at < count; ++at) lengths[at] = std::sqrt(squared_sobel(smooth + at));
    for (Index at = 0; at < count; ++at) {
      const float x = sobel(smooth + at, 1, stride);
      const float y = sobel(smooth + at, stride, 1);
      const bool is_steep = std::abs(y) > std::abs(x);
      const float share =
          (is_steep ? std::abs(x) : std::abs(y)) / (is_steep ? std::abs(y) : std::abs(x));
      const auto beside = [&](Index sign) HWY_ATTR {
        const float* row = lengths + at + sign * stride;
        const std::array near{lengths[at - sign], lengths[at + sign], row[-sign], row[0],
                              row[sign]};
        const float sideways = x * y >= 0 ? near[1] : near[0];
        return (x * y >= 0 ? near[4] : near[2]) * share +
               (is_steep ? near[3] : sideways) * (1 - share);
      };
      const int strength = int{lengths[at] >= weak} + int{lengths[at] >= strong};
      ridges[at] = static_cast<Ridge>(strength * int{beside(1) <= lengths[at]} *
                                      int{beside(-1) <= lengths[at]});
    }
    std::fill_n(ridges, stride, Ridge::none);
    std::fill_n(ridges + count - stride, stride, Ridge::none);
    for (Ridge* row = ridges; row < ridges + count; row += stride) {
      row[0] = Ridge::none;
      std::fill(row + size_.width - 1, row + stride, Ridge::none);
    }
  }

  const Size size_;
  const Index stride_;
  const Index count_;
  Scratch& scratch_;
};

HWY_FLATTEN Gradients gradients_of(const ConstView& window, Scratch& scratch) {
  return Planes(window.box, scratch).find(window);
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(gradients_of);

Gradients find_gradients(const ConstView& window, Scratch& scratch) {
  return HWY_DYNAMIC_DISPATCH(gradients_of)(window, scratch);
}

}  // namespace tilewave::detail
#endif
