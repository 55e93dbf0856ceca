// The parts of a few pixels are tabulated once, and all filters then read that table from the
// cache.

#include <map>

#include "tilewave/codelets/lines/bank.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilewave/codelets/lines/lines_cpu.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilewave::detail::HWY_NAMESPACE {

#if HWY_NATIVE_FMA && !HWY_HAVE_SCALABLE
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

constexpr Index lanes = hn::MaxLanes(Tag());
/// With two sums each, these fill the registers and hide the latency of a multiply-add.
constexpr Index vectors = 5;
constexpr Index block = vectors * lanes;

class BlockDetector {
 public:
  BlockDetector(const FilterBank& bank, Index stride)
      : bank_(bank),
        stride_(stride),
        slots_((bank.radius + 1) * (bank.radius + 2) / 2),
        table_(hwy::AllocateAligned<float>(2 * mirrors * slots_ * block)),
        sums_(hwy::AllocateAligned<float>(2 * mirrors * block * (bank.families.size() + 1))) {
    std::map<Index, Point> used;
    for (const BankTap& tap : bank.taps) used[slot_of(tap.x, tap.y)] = {tap.x, tap.y};
    for (const auto& [slot, point] : used) points_.push_back(point);
    for (int part = 0; part < mirrors; ++part) {
      for (const FilterFamily& family : bank.families) {
        add_terms(family, part);
        ends_.push_back(terms_.size());
      }
    }
  }

  /// Writes the four channels of the first `count` pixels of a block.
  template <bool is_odd>
  void detect(const float* centre, Index count, DetectAtPixel::Four* results) {
    tabulate<is_odd>(centre);
    std::array<float, block> responses{};
    std::array<float, block> filters{};
    const Term* term = terms_.data();
    auto end = ends_.begin();
    for (int part = 0; part < mirrors; ++part) {
      for (Index family = 0; family < std::ssize(bank_.families); ++family) {
        const Term* last = terms_.data() + *end++;
        weigh(term, last, sums_of(family, part));
        term = last;
        if (part == mirrors - 1) choose<is_odd>(centre, family, responses.data(), filters.data());
      }
    }
    for (Index x = 0; x < count; ++x) {
      const int filter = static_cast<int>(filters[x]) - 1;
      results[x] = {};
      if (filter < 0) continue;
      const FilterFamily& family = bank_.families[filter / mirrors];
      results[x] = {responses[x], family.degrees[filter % mirrors], family.width, family.length};
    }
  }

 private:
  struct Term {
    std::uint32_t entry;
    float mean;
    float shape;
  };

  static Index slot_of(Index x, Index y) { return x * (x + 1) / 2 + y; }
  /// The four parts, then the four differences.
  std::uint32_t entry_of(Index table, Index slot) const { return (table * slots_ + slot) * block; }
  float* sums_of(Index family, int part) const {
    return sums_.get() + 2 * block * (mirrors * family + part);
  }

  void add_terms(const FilterFamily& family, int part) {
    const bool is_odd = bank_.kind == LineKind::edges;
    const auto add = [this](Term term) {
      if (term.mean != 0 || term.shape != 0) terms_.push_back(term);
    };
    for (const BankTap& tap :
         std::span(bank_.taps).first(family.end_tap).subspan(family.first_tap)) {
      const Index slot = slot_of(tap.x, tap.y);
      add({entry_of(part, slot), tap.mean.at(part), is_odd ? 0 : tap.shape.at(part)});
      for (int image = 0; image < mirrors && is_odd; ++image) {
        const TurnedImage turned(part, image);
        add({entry_of(mirrors + turned.mirror, slot), 0,
             turned.is_negated ? -tap.shape.at(image) : tap.shape.at(image)});
      }
    }
  }

  /// `mix_mirrors`, compiled for this instruction set. Half of it goes to the multiply-add units,
  /// which would else be idle.
  static HWY_INLINE void mix(Vector* values) {
    const Vector one = hn::Set(Tag(), 1);
    const Vector first = values[0] + values[1];
    const Vector second = hn::NegMulAdd(one, values[1], values[0]);
    const Vector third = values[2] + values[3];
    const Vector fourth = hn::NegMulAdd(one, values[3], values[2]);
    values[0] = first + third;
    values[1] = hn::MulAdd(one, fourth, second);
    values[2] = first - third;
    values[3] = hn::NegMulAdd(one, fourth, second);
  }

  template <bool is_odd>
  void tabulate(const float* centre) {
    for (const Point at : points_) tabulate_point<is_odd>(centre, at);
  }

  template <bool is_odd>
  HWY_INLINE void tabulate_point(const float* centre, Point at) {
    const Tag tag;
    float* entries = table_.get() + entry_of(0, slot_of(at.x, at.y));
    const Index table = entry_of(1, 0);
    const Index stride = stride_;
    for (Index x = 0; x < block; x += lanes) {
      std::array<Vector, mirrors> parts;
      for (int mirror = 0; mirror < mirrors; ++mirror) {
        const Index away = mirrored(at, mirror).y * stride + mirrored(at, mirror).x;
        const Vector image = hn::LoadU(tag, centre + x + away);
        const Vector opposite = hn::LoadU(tag, centre + x - away);
        parts[mirror] = image + opposite;
        if (is_odd) hn::Store(image - opposite, tag, entries + (mirrors + mirror) * table + x);
      }
      mix(parts.data());
      parts[0] = hn::NegMulAdd(hn::Set(tag, 2 * mirrors), hn::LoadU(tag, centre + x), parts[0]);
      for (int part = 0; part < mirrors; ++part)
        hn::Store(parts[part], tag, entries + part * table + x);
    }
  }

  HWY_INLINE void weigh(const Term* term, const Term* end, float* sums) const {
    const Tag tag;
    std::array<Vector, vectors> means;
    std::array<Vector, vectors> shapes;
    for (Index at = 0; at < vectors; ++at) means[at] = shapes[at] = hn::Zero(tag);
    for (const float* table = table_.get(); term != end; ++term) {
      for (Index at = 0; at < vectors; ++at) {
        Vector values = hn::Load(tag, table + term->entry + at * lanes);
#if HWY_ARCH_X86
        // Else GCC loads them again for each sum, and the loads become the limit.
        asm("" : "+v"(values.raw));
#endif
        means[at] = hn::MulAdd(hn::Set(tag, term->mean), values, means[at]);
        shapes[at] = hn::MulAdd(hn::Set(tag, term->shape), values, shapes[at]);
      }
    }
    for (Index at = 0; at < vectors; ++at) {
      hn::Store(means[at], tag, sums + at * lanes);
      hn::Store(shapes[at], tag, sums + block + at * lanes);
    }
  }

  /// Keeps the best responses so far, and the numbers of their filters, from 1.
  template <bool is_odd>
  HWY_INLINE void choose(const float* centre, Index family, float* responses,
                         float* filters) const {
    const Tag tag;
    const Vector floor = hn::Set(tag, bank_.floor);
    const bool is_signed = bank_.kind == LineKind::dark || bank_.kind == LineKind::bright;
    const Vector cleared = hn::Set(tag, is_signed ? 0.0F : -0.0F);
    const Vector flipped = hn::Set(tag, bank_.kind == LineKind::bright ? -0.0F : 0.0F);
    const float* sums = sums_of(family, 0);
    for (Index x = 0; x < block; x += lanes) {
      std::array<Vector, mirrors> means;
      std::array<Vector, mirrors> shapes;
      for (Index part = 0; part < mirrors; ++part) {
        means[part] = hn::Load(tag, sums + 2 * part * block + x);
        shapes[part] = hn::Load(tag, sums + (2 * part + 1) * block + x);
      }
      mix(means.data());
      if (!is_odd) mix(shapes.data());
      Vector best = hn::LoadU(tag, responses + x);
      Vector best_filter = hn::LoadU(tag, filters + x);
      for (int turn = 0; turn < mirrors; ++turn) {
        const Vector mean = means[turn] + hn::LoadU(tag, centre + x);
        // Where a mean is NaN, so is the shape.
        const Vector response =
            hn::Xor(hn::AndNot(cleared, shapes[turn]), flipped) / hn::Max(mean, floor);
        const auto is_best = response > best;
        best = hn::IfThenElse(is_best, response, best);
        best_filter = hn::IfThenElse(
            is_best, hn::Set(tag, static_cast<float>(family * mirrors + turn + 1)), best_filter);
      }
      hn::StoreU(best, tag, responses + x);
      hn::StoreU(best_filter, tag, filters + x);
    }
  }

  const FilterBank& bank_;
  Index stride_;
  Index slots_;
  std::vector<Point> points_;
  hwy::AlignedFreeUniquePtr<float[]> table_;  // NOLINT(modernize-avoid-c-arrays): Highway's type.
  hwy::AlignedFreeUniquePtr<float[]> sums_;   // NOLINT(modernize-avoid-c-arrays)
  std::vector<Term> terms_;
  std::vector<std::size_t> ends_;
};

void detect_in_blocks(const FilterBank& bank, const KernelCall& call) {
  const Index width = call.output.width();
  const Point halo{bank.radius, bank.radius};
  // With room for a whole last block.
  Box room = call.output.box.grown(halo);
  room.end.x += block;
  const View padded = call.scratch.image(room, call.inputs[0].format);
  std::fill_n(padded.data, padded.format.bytes(room.size()), std::byte{});
  copy_pixels(call.inputs[0].part(call.output.box.grown(halo)), padded);
  const ConstView input = padded.part(call.output.box);
  BlockDetector detector(bank, room.width());
  const auto detect =
      bank.kind == LineKind::edges ? &BlockDetector::detect<true> : &BlockDetector::detect<false>;
  for (Index z = 0; z < input.depth(); ++z) {
    for (Index first = 0; first < width; first += block) {
      for (Index y = 0; y < input.height(); ++y) {
        (detector.*detect)(input.row<float>(y, z) + first, std::min(block, width - first),
                           call.output.row<DetectAtPixel::Four>(y, z) + first);
      }
    }
  }
}
#else
/// Without fused multiply-adds, vectors would round differently.
void detect_in_blocks(const FilterBank& bank, const KernelCall& call) {
  const DetectAtPixel detect{call.inputs[0],  call.output,          bank.kind,
                             bank.floor,      bank.families.data(), std::ssize(bank.families),
                             bank.taps.data()};
  for_each_row(call.output, [&](Index y, Index z) {
    for (Index x = 0; x < call.output.width(); ++x) detect({x, y, z});
  });
}
#endif

}  // namespace tilewave::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilewave::detail {

HWY_EXPORT(detect_in_blocks);

void cpu::detect_lines(const BankPtr& bank, const KernelCall& call) {
  HWY_DYNAMIC_DISPATCH(detect_in_blocks)(*bank, call);
}

}  // namespace tilewave::detail
#endif
