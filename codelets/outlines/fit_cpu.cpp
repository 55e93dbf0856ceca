#include <memory>
#include <utility>

#include "tilewave/codelets/outlines/fit.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/outlines/fit_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {

constexpr std::size_t lanes = 32;
using Fitter = OutlineFitter<lanes>;

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
namespace hn = hwy::HWY_NAMESPACE;

/// Transposes the pixels around the centres, a row at a time, so that each sample is the same few
/// vectors for all. For short rays, that is a third of the work of picking pixels one by one.
class RowSampler {
 public:
  RowSampler(const ConstView& image, const Rays& rays) : image_(image), rays_(rays) {
    if (rays.reach > longest_reach) return;
    for (int step = 0; step < ray_count * ray_length; ++step) {
      const Rays::Step at = step_of(step);
      Row& row = rows_[at.y + longest_reach];
      next_in_row_[step] = std::exchange(row.first_step, step);
      for (Row* read : {&row, &row + 1}) {
        read->left = std::min<int>(read->left, at.x);
        read->right = std::max<int>(read->right, at.x + 1);
      }
    }
  }

  /// False if the rays are too long, or come too near the border.
  bool sample(std::span<const Point> centres, Fitter& fitter) {
    if (rays_.reach > longest_reach) return false;
    std::array<const std::uint8_t*, lanes> pixels{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Point centre = centres[lane < centres.size() ? lane : 0];
      if (!image_.box.contains(Box::at(centre, {side, 1}).grown({rays_.reach, rays_.reach})))
        return false;
      const Point place = centre - image_.box.begin;
      pixels[lane] = image_.row<std::uint8_t>(place.y) + place.x;
    }
    for (int y = 1; y < std::ssize(rows_); ++y) {
      Column* below = &columns_[y % 2][longest_reach];
      for (int x = rows_[y].left; x <= rows_[y].right; x += side) {
        transpose(pixels, (y - longest_reach) * image_.row_stride + x, below + x);
      }
      for (int step = rows_[y - 1].first_step; step >= 0; step = next_in_row_[step]) {
        interpolate(step_of(step), &columns_[1 - y % 2][longest_reach], below,
                    fitter.level(step / ray_length, step % ray_length));
      }
    }
    return true;
  }

 private:
  static constexpr int longest_reach = 40;
  static constexpr int side = 16;
  using Column = std::array<std::uint8_t, lanes>;
  struct Row {
    int first_step = -1;
    int left = longest_reach;
    int right = -longest_reach;
  };

  Rays::Step step_of(int step) const { return rays_.steps[step / ray_length][step % ray_length]; }

  static void transpose(const std::array<const std::uint8_t*, lanes>& pixels, Index offset,
                        Column* columns) {
    const hn::FixedTag<std::uint8_t, lanes> tag;
    const hn::FixedTag<std::uint8_t, side> half;
    std::array<hn::Vec<decltype(tag)>, side> vectors;
    for (int lane = 0; lane < side; ++lane) {
      vectors[lane] = hn::Combine(tag, hn::LoadU(half, pixels[lane + side] + offset),
                                  hn::LoadU(half, pixels[lane] + offset));
    }
    for (int round = 0; round < 4; ++round) {
      const auto before = vectors;
      for (int pair = 0; pair < side / 2; ++pair) {
        vectors[2 * pair] = hn::InterleaveLower(tag, before[pair], before[pair + side / 2]);
        vectors[2 * pair + 1] = hn::InterleaveUpper(tag, before[pair], before[pair + side / 2]);
      }
    }
    for (int x = 0; x < side; ++x) hn::StoreU(vectors[x], tag, columns[x].data());
  }

  static void interpolate(Rays::Step step, const Column* above, const Column* below,
                          Fitter::Numbers& levels) {
    static_assert(sample_scale == 4);
    const hn::FixedTag<std::uint16_t, side> tag;
    const auto right = hn::Set(tag, step.right);
    const auto down = hn::Set(tag, step.down);
    const auto between = [](auto from, auto to, auto share)
                             HWY_ATTR { return hn::ShiftLeft<4>(from) + (to - from) * share; };
    for (std::size_t lane = 0; lane < lanes; lane += side) {
      const auto pixel = [&](const Column& column) HWY_ATTR {
        return hn::PromoteTo(tag, hn::LoadU(hn::FixedTag<std::uint8_t, side>(), &column[lane]));
      };
      const auto sum =
          between(between(pixel(above[step.x]), pixel(above[step.x + 1]), right),
                  between(pixel(below[step.x]), pixel(below[step.x + 1]), right), down);
      hn::StoreU(hn::ShiftRight<6>(sum), tag, reinterpret_cast<std::uint16_t*>(&levels[lane]));
    }
  }

  const ConstView image_;
  const Rays& rays_;
  std::array<Row, 2 * longest_reach + 1> rows_;
  std::array<int, ray_count * ray_length> next_in_row_;
  alignas(lanes) std::array<std::array<Column, 2 * longest_reach + side>, 2> columns_;
};
#else
struct RowSampler {
  RowSampler(const ConstView& /*image*/, const Rays& /*rays*/) {}
  static bool sample(std::span<const Point> /*centres*/, Fitter& /*fitter*/) { return false; }
};
#endif

/// Inlining the shared code is what compiles it for this target.
HWY_FLATTEN void fit_in_batches(const ConstView& contrast, const Rays& rays,
                                std::span<const Point> centres, std::span<Outline> outlines) {
  const auto fitter = std::make_unique_for_overwrite<Fitter>();
  RowSampler sampler(contrast, rays);
  for (std::size_t first = 0; first < centres.size(); first += lanes) {
    const auto batch = centres.subspan(first, std::min(lanes, centres.size() - first));
    if (sampler.sample(batch, *fitter)) {
      fitter->fit_to_levels(static_cast<int>(batch.size()), &outlines[first]);
    } else {
      fitter->fit(contrast, rays, batch, &outlines[first]);
    }
  }
}

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(fit_in_batches);

void cpu::fit_outlines(const ConstView& contrast, const Rays& rays, std::span<const Point> centres,
                       std::span<Outline> outlines) {
  HWY_DYNAMIC_DISPATCH(fit_in_batches)(contrast, rays, centres, outlines);
}

}  // namespace tilewave::detail
#endif
