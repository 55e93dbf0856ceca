#pragma once

#include <memory>

#include "tilewave/codelets/lines/lines.hpp"
#include "tilewave/graph/patterns/kernel.hpp"

/// The filters of `detect_lines`, with their symmetries taken out.
///
/// Mirroring in an axis or a diagonal turns a filter into three others of the bank. So the eight
/// mirror images of a pixel are first combined into four parts, which keep or change their sign
/// under each mirror. One sum over an eighth of the plane for each part then gives all four
/// filters. That takes 40% fewer multiplications than the symmetry of each filter alone.
namespace tilewave::detail {

/// Mirror 1 negates x, mirror 2 swaps x and y, and mirror 3 does the one after the other.
constexpr int mirrors = 4;

constexpr Point mirrored(Point at, int mirror) {
  const Index x = (mirror & 1) != 0 ? -at.x : at.x;
  return (mirror & 2) != 0 ? Point{at.y, x} : Point{x, at.y};
}

/// The weights of a point with 0 <= y <= x. With edges, `shape` is not for each part, but for the
/// difference between each mirror image and its opposite.
struct BankTap {
  int x;
  int y;
  std::array<float, mirrors> mean;
  std::array<float, mirrors> shape;
};

/// A filter and its mirror images.
struct FilterFamily {
  int first_tap;
  int end_tap;
  std::array<float, mirrors> degrees;
  float width;
  float length;
};

struct FilterBank {
  FilterBank(const LineOptions& options, double least_mean);

  LineKind kind;
  float floor;
  int radius = 0;
  std::vector<FilterFamily> families;
  std::vector<BankTap> taps;
};

/// From mirror images to parts, and back, times four.
template <class Value>
TILEWAVE_HOST_DEVICE void mix_mirrors(std::array<Value, mirrors>& values) {
  const Value first = values[0] + values[1];
  const Value second = values[0] - values[1];
  const Value third = values[2] + values[3];
  const Value fourth = values[2] - values[3];
  values = {first + third, second + fourth, first - third, second - fourth};
}

/// What mirror `turn` of an odd filter multiplies by the weight of image `image`: the difference of
/// this mirror image, with this sign.
struct TurnedImage {
  constexpr TurnedImage(int turn, int image)
      : mirror(turn ^ image), is_negated((turn & 1) != 0 && (image & 2) != 0) {}

  int mirror;
  bool is_negated;
};

/// One pixel's four channels, by the very sums that the vector code takes.
struct DetectAtPixel {
  using Four = std::array<float, mirrors>;

  TILEWAVE_HOST_DEVICE void operator()(Point at) const {
    const float* centre = input.row<float>(at.y, at.z) + at.x;
    Four best{};
    for (const FilterFamily* family = families; family != families + count; ++family) {
      Four means{};
      Four shapes{};
      for (int tap = family->first_tap; tap < family->end_tap; ++tap)
        add(taps[tap], centre, means, shapes);
      mix_mirrors(means);
      if (kind != LineKind::edges) mix_mirrors(shapes);
      for (int turn = 0; turn < mirrors; ++turn) {
        const float mean = means[turn] + *centre;
        const float shape =
            kind == LineKind::dark
                ? shapes[turn]
                : (kind == LineKind::bright ? -shapes[turn] : std::abs(shapes[turn]));
        const float response = shape / (mean > floor ? mean : floor);
        if (response > best[0])
          best = {response, family->degrees[turn], family->width, family->length};
      }
    }
    output.row<Four>(at.y, at.z)[at.x] = best;
  }

  TILEWAVE_HOST_DEVICE void add(const BankTap& tap, const float* centre, Four& means,
                                Four& shapes) const {
    Four parts;
    Four differences;
    for (int mirror = 0; mirror < mirrors; ++mirror) {
      const Point offset = mirrored({tap.x, tap.y}, mirror);
      const Index away = offset.y * (input.row_stride / Index{sizeof(float)}) + offset.x;
      parts[mirror] = centre[away] + centre[-away];
      differences[mirror] = centre[away] - centre[-away];
    }
    mix_mirrors(parts);
    // Without the centre, an even image gives just 0.
    parts[0] = std::fma(-2.0F * mirrors, *centre, parts[0]);
    for (int part = 0; part < mirrors; ++part) {
      means[part] = std::fma(tap.mean[part], parts[part], means[part]);
      if (kind != LineKind::edges) {
        shapes[part] = std::fma(tap.shape[part], parts[part], shapes[part]);
        continue;
      }
      for (int image = 0; image < mirrors; ++image) {
        const TurnedImage turned(part, image);
        shapes[part] = std::fma(turned.is_negated ? -tap.shape[image] : tap.shape[image],
                                differences[turned.mirror], shapes[part]);
      }
    }
  }

  ConstView input;
  View output;
  LineKind kind;
  float floor;
  const FilterFamily* families;
  Index count;
  const BankTap* taps;
};

using BankPtr = std::shared_ptr<const FilterBank>;

namespace cpu {
void detect_lines(const BankPtr& bank, const KernelCall& call);
}

namespace cuda {
void detect_lines(const BankPtr& bank, const CudaCall& call);
}

}  // namespace tilewave::detail
