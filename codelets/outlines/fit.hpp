#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "tilewave/codelets/functors/loop_hints.hpp"
#include "tilewave/core/gpu.hpp"

/// Finds the closed path around a pixel that runs best along falling edges. The CPU and the GPU
/// share this code, which is all in integers.
namespace tilewave::detail {

static_assert(std::endian::native == std::endian::little, "two pixels are read as one number");

constexpr int ray_count = 24;
constexpr int nearest_radius = 2;
constexpr int farthest_radius = 22;
constexpr int ray_length = farthest_radius + 2;

/// Samples are this many times the pixels that they lie between.
constexpr int sample_scale = 4;

/// Where each step of each ray lies: beyond a pixel, by some sixteenths.
struct Rays {
  struct Step {
    std::int16_t x, y, right, down;
  };
  std::array<std::array<Step, ray_length>, ray_count> steps;
  int reach;
};

/// Where a path crosses each ray, and the sample and its fall there.
struct Outline {
  std::array<std::int16_t, ray_count> radii, levels, slopes;
};

/// Half of a value times a weight in 64ths, which is one instruction for a vector.
TILEWAVE_HOST_DEVICE inline std::int16_t half_part(std::int16_t value, int weight) {
  return static_cast<std::int16_t>(value * static_cast<std::int16_t>(weight << 9) >> 16);
}

/// What a slope is worth. It flattens, so that one sharp stretch cannot make up for a missing one.
TILEWAVE_HOST_DEVICE inline std::int16_t edge_of(std::int16_t slope) {
  constexpr std::int16_t faint_edge = 73;
  constexpr std::int16_t clear_edge = 226;
  constexpr int clear_weight = 37;
  const auto up_to = [slope](std::int16_t limit) {
    const auto lowest = static_cast<std::int16_t>(-limit);
    const std::int16_t raised = slope < lowest ? lowest : slope;
    return raised > limit ? limit : raised;
  };
  return static_cast<std::int16_t>(up_to(faint_edge) +
                                   2 * half_part(up_to(clear_edge), clear_weight));
}

/// Works on several centres at once. The loops over them are those that become vector code.
template <int Lanes>
class OutlineFitter {
 public:
  using Number = std::int16_t;
  using Numbers = std::array<Number, Lanes>;

  /// Takes from one to `Lanes` centres. Beyond the image, its border repeats.
  TILEWAVE_HOST_DEVICE void fit(const ConstView& image, const Rays& rays,
                                std::span<const Point> centres, Outline* outlines) {
    std::array<Point, Lanes> places;
    bool are_inside = true;
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      const Point centre = centres[lane < centres.size() ? lane : 0];
      places[lane] = centre - image.box.begin;
      are_inside =
          are_inside && image.box.contains(Box::at(centre, {1, 1}).grown({rays.reach, rays.reach}));
    }
    if (are_inside) {
      sample_inside(places, image, rays);
    } else {
      sample_near_border(places, image, rays);
    }
    fit_to_levels(static_cast<int>(centres.size()), outlines);
  }

  /// These two are for a caller that has a faster way to the same samples.
  Numbers& level(int ray, int radius) { return levels_[ray][radius]; }
  TILEWAVE_HOST_DEVICE void fit_to_levels(int count, Outline* outlines) {
    start();
    for (int turn = 0; turn < turns; ++turn) {
      if (turn < ray_count) rate(ray_at(turn));
      TILEWAVE_UNROLLED
      for (int radius = nearest_radius; radius <= farthest_radius; ++radius) advance(turn, radius);
    }
    trace_back(count, outlines);
  }

 private:
  template <class T>
  using Ray = std::array<T, ray_length>;

  /// A path starts and ends a quarter turn beyond the full circle, and so all but closes.
  static constexpr int lead = ray_count / 4;
  static constexpr int turns = ray_count + 2 * lead;

  static constexpr int widest_jump = 2;
  static constexpr Number inside_level = 287;
  // Weights are in 64ths.
  static constexpr int inner_weight = 23;
  static constexpr int outside_weight = 7;
  static constexpr int level_weight = 14;

  /// Totals count in fourfold units, rounded to this. The bits below it mark their radius, so the
  /// greatest of several also tells where it came from.
  static constexpr int marks = 8;
  static_assert(marks > 2 * widest_jump);
  /// Leaves room in 16 bits for the worst step.
  static constexpr Number worst_total = -28000;

  TILEWAVE_HOST_DEVICE static int ray_at(int turn) { return (turn + ray_count - lead) % ray_count; }
  TILEWAVE_HOST_DEVICE static Number mark_of(int radius) {
    return static_cast<Number>(-radius & (marks - 1));
  }
  TILEWAVE_HOST_DEVICE static int source_of(Number total, int radius) {
    return radius + widest_jump - ((total + radius + widest_jump) & (marks - 1));
  }
  /// A path pays for the difference between two of these.
  TILEWAVE_HOST_DEVICE static Number shade_of(Number level) {
    return static_cast<Number>(half_part(level, level_weight) * marks);
  }
  TILEWAVE_HOST_DEVICE static Number greater(Number a, Number b) { return a > b ? a : b; }

  /// `pair_at(lane, x, y)` gives a pixel, with the one to its right in the high byte.
  template <class PairAt>
  TILEWAVE_HOST_DEVICE void sample(const Rays& rays, PairAt pair_at) {
    for (int ray = 0; ray < ray_count; ++ray) {
      // A whole ray first, since a vector cannot be loaded straight after its lanes were stored.
      for (int radius = 0; radius < ray_length; ++radius) {
        const Rays::Step step = rays.steps[ray][radius];
        for (int lane = 0; lane < Lanes; ++lane) {
          levels_[ray][radius][lane] = static_cast<Number>(pair_at(lane, step.x, step.y));
          totals_[0][radius][lane] = static_cast<Number>(pair_at(lane, step.x, step.y + 1));
        }
      }
      for (int radius = 0; radius < ray_length; ++radius)
        interpolate(rays.steps[ray][radius], levels_[ray][radius], totals_[0][radius]);
    }
  }

  TILEWAVE_HOST_DEVICE static void interpolate(Rays::Step step, Numbers& above,
                                               const Numbers& below) {
    const auto along = [step](std::uint16_t pair) {
      return (pair & 255) * (16 - step.right) + (pair >> 8) * step.right;
    };
    for (int lane = 0; lane < Lanes; ++lane) {
      const auto sum = static_cast<std::uint16_t>(along(above[lane]) * (16 - step.down) +
                                                  along(below[lane]) * step.down);
      above[lane] = static_cast<Number>(sum / (256 / sample_scale));
    }
  }

  TILEWAVE_HOST_DEVICE void sample_inside(const std::array<Point, Lanes>& places,
                                          const ConstView& image, const Rays& rays) {
    std::array<const std::uint8_t*, Lanes> centres;
    for (int lane = 0; lane < Lanes; ++lane)
      centres[lane] = image.row<std::uint8_t>(places[lane].y) + places[lane].x;
    sample(rays, [&, stride = image.row_stride](int lane, Index x, Index y) {
      std::uint16_t pair = 0;
      memcpy(&pair, centres[lane] + (y * stride + x), sizeof pair);
      return pair;
    });
  }

  TILEWAVE_HOST_DEVICE void sample_near_border(const std::array<Point, Lanes>& places,
                                               const ConstView& image, const Rays& rays) {
    sample(rays, [&](int lane, Index x, Index y) {
      const std::uint8_t* row =
          image.row<std::uint8_t>(std::clamp<Index>(places[lane].y + y, 0, image.height() - 1));
      const auto pixel = [&](Index away) {
        return row[std::clamp<Index>(places[lane].x + away, 0, image.width() - 1)];
      };
      return static_cast<std::uint16_t>(pixel(x) | pixel(x + 1) << 8);
    });
  }

  TILEWAVE_HOST_DEVICE void start() {
    for (int radius = nearest_radius; radius <= farthest_radius; ++radius) {
      for (int lane = 0; lane < Lanes; ++lane) {
        totals_[0][radius][lane] = mark_of(radius);
        shades_[0][radius][lane] = shade_of(levels_[ray_at(-1)][radius][lane]);
      }
    }
  }

  /// A crossing gains by its edge, and loses by the background inside it.
  TILEWAVE_HOST_DEVICE void rate(int ray) {
    Numbers half_losses{};
    TILEWAVE_UNROLLED
    for (int radius = nearest_radius; radius <= farthest_radius; ++radius) {
      TILEWAVE_INDEPENDENT_STEPS
      for (int lane = 0; lane < Lanes; ++lane) {
        const auto level = [&](int away) { return levels_[ray][radius + away][lane]; };
        const Number inner = half_part(static_cast<Number>(level(-2) - level(0)), inner_weight);
        const auto slope = static_cast<Number>(level(-1) - level(1) - 2 * inner);
        const Number pale = greater(static_cast<Number>(inside_level - level(0)), 0);
        half_losses[lane] += half_part(pale, outside_weight);
        slopes_[ray][radius][lane] = slope;
        gains_[ray][radius][lane] = static_cast<Number>(
            ((edge_of(slope) >> 1) - half_losses[lane]) * marks + mark_of(radius));
      }
    }
  }

  /// Extends the best path to a radius by one ray.
  TILEWAVE_HOST_DEVICE void advance(int turn, int radius) {
    const int ray = ray_at(turn);
    const int before = turn % 2;
    TILEWAVE_INDEPENDENT_STEPS
    for (int lane = 0; lane < Lanes; ++lane) {
      const Number shade = shade_of(levels_[ray][radius][lane]);
      Number best = INT16_MIN;
      for (int source = radius - widest_jump; source <= radius + widest_jump; ++source) {
        if (source < nearest_radius || source > farthest_radius) continue;
        const auto change = static_cast<Number>(shades_[before][source][lane] - shade);
        const auto price = static_cast<Number>(change < 0 ? -change : change);
        best = greater(best, static_cast<Number>(totals_[before][source][lane] - price));
      }
      sources_[turn][radius][lane] = best;
      shades_[1 - before][radius][lane] = shade;
      const Number unmarked = greater(static_cast<Number>(best & -marks), worst_total);
      totals_[1 - before][radius][lane] = static_cast<Number>(unmarked + gains_[ray][radius][lane]);
    }
  }

  TILEWAVE_HOST_DEVICE Numbers best_ends() const {
    const Ray<Numbers>& totals = totals_[turns % 2];
    Numbers radii;
    for (Number& radius : radii) radius = nearest_radius;
    Numbers best = totals[nearest_radius];
    for (Number radius = nearest_radius; radius <= farthest_radius; ++radius) {
      for (int lane = 0; lane < Lanes; ++lane) {
        const Number total = totals[radius][lane];
        radii[lane] = static_cast<Number>(radii[lane] +
                                          (total > best[lane] ? 1 : 0) * (radius - radii[lane]));
        best[lane] = total > best[lane] ? total : best[lane];
      }
    }
    return radii;
  }

  TILEWAVE_HOST_DEVICE void trace_back(int count, Outline* outlines) const {
    Numbers radii = best_ends();
    for (int turn = turns - 1; turn >= lead; --turn) {
      const int ray = turn - lead;
      for (int lane = 0; lane < count; ++lane) {
        const Number radius = radii[lane];
        radii[lane] = static_cast<Number>(source_of(sources_[turn][radius][lane], radius));
        if (ray >= ray_count) continue;
        outlines[lane].radii[ray] = radius;
        outlines[lane].levels[ray] = levels_[ray][radius][lane];
        outlines[lane].slopes[ray] = slopes_[ray][radius][lane];
      }
    }
  }

  alignas(sizeof(Numbers)) std::array<Ray<Numbers>, ray_count> levels_;
  std::array<Ray<Numbers>, ray_count> slopes_;
  std::array<Ray<Numbers>, ray_count> gains_;
  std::array<Ray<Numbers>, 2> totals_;
  std::array<Ray<Numbers>, 2> shades_;
  std::array<Ray<Numbers>, turns> sources_;  ///< Marked with the radius that each path came from.
};

namespace cpu {
void fit_outlines(const ConstView& contrast, const Rays& rays, std::span<const Point> centres,
                  std::span<Outline> outlines);
}

namespace cuda {
/// Only the image lies on the GPU.
void fit_outlines(const ConstView& contrast, const Rays& rays, std::span<const Point> centres,
                  std::span<Outline> outlines, Gpu& gpu);
}  // namespace cuda

}  // namespace tilewave::detail
