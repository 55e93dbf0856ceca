#include <memory>
#include <utility>
#include <vector>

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
  RowSampler(const ConstView& image, const Rays& rays, Fitter& fitter)
      : image_(image), rays_(rays) {
    if (rays.reach > longest_reach) return;
    for (const auto& ray : rays.steps) {
      for (const Rays::Step at : ray) {
        Row& row = rows_[at.y + longest_reach];
        ++row.end;
        for (Row* read : {&row, &row + 1}) {
          read->left = std::min(read->left, at.x & ~1);
          read->right = std::max<int>(read->right, at.x + 1);
        }
      }
    }
    int earlier = 0;
    for (Row& row : rows_) earlier += std::exchange(row.end, earlier);
    for (int ray = 0; ray < ray_count; ++ray) {
      for (int radius = 0; radius < ray_length; ++radius) {
        const Rays::Step at = rays.steps[ray][radius];
        const int beyond = at.x % 2 == 0 ? at.right : 16 - at.right;
        samples_[rows_[at.y + longest_reach].end++] = {
            (at.x + 1) >> 1,     at.x >> 1,      twice(16 - beyond + (beyond << 8)),
            twice(16 - at.down), twice(at.down), &fitter.level(ray, radius)};
      }
    }
  }

  /// False if the rays are too long.
  bool sample(std::span<const Point> centres) {
    if (rays_.reach > longest_reach) return false;
    std::array<const std::uint8_t*, lanes> pixels{};
    const Index stride = locate(centres, pixels);
    for (int y = 1, next = 0; y < std::ssize(rows_); ++y) {
      Column* below = &columns_[y % 2][longest_reach / 2];
      for (int x = rows_[y].left; x <= rows_[y].right; x += side) {
        const Index offset = (y - longest_reach) * stride + x;
        for (std::size_t lane = 0; lane < lanes; lane += hn::Lanes(Words()))
          transpose(&pixels[lane], offset, lane, below + x / 2);
      }
      for (const int end = rows_[y - 1].end; next < end; ++next)
        interpolate(samples_[next], &columns_[1 - y % 2][longest_reach / 2], below);
    }
    return true;
  }

 private:
  static constexpr int longest_reach = 40;
  static constexpr int side = 16;
  static constexpr int pairs = side / 2;
  using Bytes = hn::ScalableTag<std::uint8_t>;
  using Words = hn::ScalableTag<std::uint16_t>;
  using Column = std::array<std::uint16_t, lanes>;  ///< Of an even pixel, and the odd one after it.
  struct Row {
    int end = 0;  ///< Of the samples just below it.
    int left = longest_reach;
    int right = -longest_reach;
  };

  struct Sample {
    int column_of_even, column_of_odd;
    /// Weights. A number of 32 bits fills a vector straight from memory.
    std::uint32_t even_and_odd, above, below;
    Fitter::Numbers* levels;
  };

  static std::uint32_t twice(int weight) { return weight * 0x10001; }

  Box surroundings_of(Point centre) const {
    return Box::at(centre, {side, 1}).grown({rays_.reach, rays_.reach});
  }

  /// Points at each centre: in the image, or near its border in a copy. Gives the rows' stride.
  Index locate(std::span<const Point> centres, std::array<const std::uint8_t*, lanes>& pixels) {
    const bool are_inside = std::all_of(centres.begin(), centres.end(), [this](Point centre) {
      return image_.box.contains(surroundings_of(centre));
    });
    const Size patch = surroundings_of({}).size();
    if (!are_inside) patches_.resize(lanes * patch.pixels());
    for (std::size_t lane = 0; lane < centres.size(); ++lane) {
      const Point place = centres[lane] - image_.box.begin;
      if (are_inside) {
        pixels[lane] = image_.row<std::uint8_t>(place.y) + place.x;
      } else {
        std::uint8_t* copy = &patches_[lane * patch.pixels()];
        copy_with_border(surroundings_of(place), copy);
        pixels[lane] = copy + rays_.reach * (patch.width + 1);
      }
    }
    std::fill(pixels.begin() + std::ssize(centres), pixels.end(), pixels[0]);
    return are_inside ? image_.row_stride : patch.width;
  }

  void copy_with_border(const Box& box, std::uint8_t* copy) const {
    const Index left = std::max<Index>(box.begin.x, 0);
    const Index right = std::min(box.end.x, image_.width());
    for (Index y = box.begin.y; y < box.end.y; ++y) {
      const auto* row = image_.row<std::uint8_t>(std::clamp<Index>(y, 0, image_.height() - 1));
      copy = std::fill_n(copy, left - box.begin.x, row[left]);
      copy = std::copy(row + left, row + right, copy);
      copy = std::fill_n(copy, box.end.x - right, row[right - 1]);
    }
  }

  /// Each block of 16 bytes comes from a centre, eight after that of the block before.
  template <class Tag>
  static auto load_blocks(Tag tag, const std::uint8_t* const* pixels, Index offset) {
    if constexpr (hn::MaxLanes(Tag()) == pairs) {
      hn::Vec<Tag> block;
      std::memcpy(&block.raw, *pixels + offset, side);
      return block;
    } else {
      const hn::Half<Tag> half;
      return hn::Combine(tag, load_blocks(half, pixels + hn::Lanes(half), offset),
                         load_blocks(half, pixels, offset));
    }
  }

  static void transpose(const std::uint8_t* const* pixels, Index offset, std::size_t lane,
                        Column* columns) {
    const Words tag;
    std::array<hn::Vec<Words>, pairs> vectors;
    for (int at = 0; at < pairs; ++at) vectors[at] = load_blocks(tag, pixels + at, offset);
    for (int round = 0; round < 3; ++round) {
      const auto before = vectors;
      for (int at = 0; at < pairs / 2; ++at) {
        vectors[2 * at] = hn::InterleaveLower(tag, before[at], before[at + pairs / 2]);
        vectors[2 * at + 1] = hn::InterleaveUpper(tag, before[at], before[at + pairs / 2]);
      }
    }
    for (int at = 0; at < pairs; ++at) hn::Store(vectors[at], tag, &columns[at][lane]);
  }

  /// Highway has this only from version 1.0.5.
  static hn::Vec<Words> weigh_pairs(hn::Vec<Bytes> pixels, hn::Vec<Words> weights) {
#if HWY_TARGET == HWY_AVX2
    return {_mm256_maddubs_epi16(pixels.raw, weights.raw)};
#else
    return {_mm512_maddubs_epi16(pixels.raw, weights.raw)};
#endif
  }

  static void interpolate(const Sample& step, const Column* above, const Column* below) {
    static_assert(sample_scale == 4);
    const Words tag;
    const auto spread = [tag](std::uint32_t weights) HWY_ATTR {
      return hn::BitCast(tag, hn::Set(hn::ScalableTag<std::uint32_t>(), weights));
    };
    for (std::size_t lane = 0; lane < lanes; lane += hn::Lanes(tag)) {
      const auto along = [&](const Column* row) HWY_ATTR {
        const auto even = hn::BitCast(Bytes(), hn::Load(tag, &row[step.column_of_even][lane]));
        const auto odd = hn::BitCast(Bytes(), hn::Load(tag, &row[step.column_of_odd][lane]));
        return weigh_pairs(hn::OddEven(odd, even), spread(step.even_and_odd));
      };
      const auto sum = along(above) * spread(step.above) + along(below) * spread(step.below);
      hn::Store(hn::ShiftRight<6>(sum), tag, reinterpret_cast<std::uint16_t*>(step.levels) + lane);
    }
  }

  const ConstView image_;
  const Rays& rays_;
  std::vector<std::uint8_t> patches_;
  std::array<Row, 2 * longest_reach + 1> rows_;
  std::array<Sample, ray_count * ray_length> samples_;  ///< Row by row.
  alignas(sizeof(Column)) std::array<std::array<Column, longest_reach + pairs>, 2> columns_;
};
#else
struct RowSampler {
  RowSampler(const ConstView& /*image*/, const Rays& /*rays*/, Fitter& /*fitter*/) {}
  static bool sample(std::span<const Point> /*centres*/) { return false; }
};
#endif

/// Inlining the shared code is what compiles it for this target.
HWY_FLATTEN void fit_in_batches(const ConstView& contrast, const Rays& rays,
                                std::span<const Point> centres, std::span<Outline> outlines) {
  const auto fitter = std::make_unique_for_overwrite<Fitter>();
  RowSampler sampler(contrast, rays, *fitter);
  for (std::size_t first = 0; first < centres.size(); first += lanes) {
    const auto batch = centres.subspan(first, std::min(lanes, centres.size() - first));
    if (sampler.sample(batch)) {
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
