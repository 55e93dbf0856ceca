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
  RowSampler(const ConstView& image, const Rays& rays, Fitter& fitter)
      : image_(image), rays_(rays) {
    if (rays.reach > longest_reach) return;
    for (const auto& ray : rays.steps) {
      for (const Rays::Step at : ray) {
        Row& row = rows_[at.y + longest_reach];
        ++row.end;
        for (Row* read : {&row, &row + 1}) {
          read->left = std::min<int>(read->left, at.x);
          read->right = std::max<int>(read->right, at.x + 1);
        }
      }
    }
    int earlier = 0;
    for (Row& row : rows_) earlier += std::exchange(row.end, earlier);
    for (int ray = 0; ray < ray_count; ++ray) {
      for (int radius = 0; radius < ray_length; ++radius) {
        const Rays::Step at = rays.steps[ray][radius];
        samples_[rows_[at.y + longest_reach].end++] = {at.x, twice(at.right), twice(at.down),
                                                       &fitter.level(ray, radius)};
      }
    }
  }

  /// False if the rays are too long, or come too near the border.
  bool sample(std::span<const Point> centres) {
    if (rays_.reach > longest_reach) return false;
    std::array<const std::uint8_t*, lanes> pixels{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const Point centre = centres[lane < centres.size() ? lane : 0];
      if (!image_.box.contains(Box::at(centre, {side, 1}).grown({rays_.reach, rays_.reach})))
        return false;
      const Point place = centre - image_.box.begin;
      pixels[lane] = image_.row<std::uint8_t>(place.y) + place.x;
    }
    for (int y = 1, next = 0; y < std::ssize(rows_); ++y) {
      Column* below = &columns_[y % 2][longest_reach];
      for (int x = rows_[y].left; x <= rows_[y].right; x += side) {
        const Index offset = (y - longest_reach) * image_.row_stride + x;
        for (std::size_t lane = 0; lane < lanes; lane += hn::Lanes(Words()))
          transpose(&pixels[lane], offset, lane, below + x);
      }
      for (const int end = rows_[y - 1].end; next < end; ++next)
        interpolate(samples_[next], &columns_[1 - y % 2][longest_reach], below);
    }
    return true;
  }

 private:
  static constexpr int longest_reach = 40;
  static constexpr int side = 16;
  static constexpr int pairs = side / 2;
  using Words = hn::ScalableTag<std::uint16_t>;
  using Column = std::array<std::uint16_t, lanes>;
  struct Row {
    int end = 0;  ///< Of the samples just below it.
    int left = longest_reach;
    int right = -longest_reach;
  };

  struct Sample {
    int x;
    /// A number of 32 bits fills a vector straight from memory.
    std::uint32_t right, down;
    Fitter::Numbers* levels;
  };

  static std::uint32_t twice(std::int16_t share) { return share * 0x10001; }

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

  /// Pixels move in pairs, which saves a round.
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
    for (int at = 0; at < pairs; ++at) {
      hn::Store(hn::And(vectors[at], hn::Set(tag, 255)), tag, &columns[2 * at][lane]);
      hn::Store(hn::ShiftRight<8>(vectors[at]), tag, &columns[2 * at + 1][lane]);
    }
  }

  static void interpolate(Sample step, const Column* above, const Column* below) {
    static_assert(sample_scale == 4);
    const Words tag;
    const auto right = hn::BitCast(tag, hn::Set(hn::ScalableTag<std::uint32_t>(), step.right));
    const auto down = hn::BitCast(tag, hn::Set(hn::ScalableTag<std::uint32_t>(), step.down));
    const auto between = [](auto from, auto to, auto share)
                             HWY_ATTR { return hn::ShiftLeft<4>(from) + (to - from) * share; };
    for (std::size_t lane = 0; lane < lanes; lane += hn::Lanes(tag)) {
      const auto pixel = [&](const Column& column)
                             HWY_ATTR { return hn::Load(tag, &column[lane]); };
      const auto sum =
          between(between(pixel(above[step.x]), pixel(above[step.x + 1]), right),
                  between(pixel(below[step.x]), pixel(below[step.x + 1]), right), down);
      hn::StoreU(hn::ShiftRight<6>(sum), tag, reinterpret_cast<std::uint16_t*>(step.levels) + lane);
    }
  }

  const ConstView image_;
  const Rays& rays_;
  std::array<Row, 2 * longest_reach + 1> rows_;
  std::array<Sample, ray_count * ray_length> samples_;  ///< Row by row.
  alignas(sizeof(Column)) std::array<std::array<Column, 2 * longest_reach + side>, 2> columns_;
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
