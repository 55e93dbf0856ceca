#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "tilewave/core/gpu.hpp"

/// Tells GCC that no step of a loop reads what another writes, or to write out all steps.
#if defined(__CUDACC__) || defined(__clang__)
#define TILEWAVE_INDEPENDENT_STEPS
#define TILEWAVE_UNROLLED
#else
#define TILEWAVE_INDEPENDENT_STEPS _Pragma("GCC ivdep")
#define TILEWAVE_UNROLLED _Pragma("GCC unroll 32")
#endif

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

/// Where a path crosses each ray.
struct Outline {
  struct Crossing {
    std::int16_t radius, level, slope, edge;
  };
  std::array<Crossing, ray_count> at;
};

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
    for (Numbers& total : totals_[0]) total = {};
    for (int turn = 0; turn < turns; ++turn) {
      if (turn < ray_count) rate((turn + ray_count - lead) % ray_count);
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

  // Weights are in 64ths.
  static constexpr int widest_jump = 2;
  static constexpr int faint_edge = 73;
  static constexpr int clear_edge = 226;
  static constexpr int clear_weight = 37;
  static constexpr int inner_weight = 23;
  static constexpr int inside_level = 287;
  static constexpr int outside_weight = 7;
  static constexpr int level_weight = 14;
  /// Keeps the totals within 16 bits.
  static constexpr int worst_gain = -400;

  TILEWAVE_HOST_DEVICE static Number part(Number value, int weight) {
    return static_cast<Number>(value * static_cast<Number>(weight << 9) >> 16 << 1);
  }
  TILEWAVE_HOST_DEVICE static Number within(Number value, Number lowest, Number highest) {
    const Number raised = value < lowest ? lowest : value;
    return raised > highest ? highest : raised;
  }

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

  /// From the levels at two steps and one step inside a crossing, at it, and one step outside.
  TILEWAVE_HOST_DEVICE static Number slope(Number deep, Number inside, Number at, Number outside) {
    return static_cast<Number>(inside - outside -
                               part(static_cast<Number>(deep - at), inner_weight));
  }

  /// It flattens, so that one sharp stretch cannot make up for a missing one.
  TILEWAVE_HOST_DEVICE static Number edge(Number fall) {
    return static_cast<Number>(within(fall, -faint_edge, faint_edge) +
                               part(within(fall, -clear_edge, clear_edge), clear_weight));
  }

  /// A crossing gains by its edge, and loses by the background inside it.
  TILEWAVE_HOST_DEVICE void rate(int ray) {
    Numbers losses{};
    for (int radius = nearest_radius; radius <= farthest_radius; ++radius) {
      for (int lane = 0; lane < Lanes; ++lane) {
        const auto level = [&](int away) { return levels_[ray][radius + away][lane]; };
        const Number here = edge(slope(level(-2), level(-1), level(0), level(1)));
        const Number pale = within(inside_level - level(0), 0, 512);
        losses[lane] += part(pale, outside_weight);
        gains_[ray][radius][lane] = within(here - losses[lane], worst_gain, 512);
      }
    }
  }

  /// Extends the best path to a radius by one ray. A path pays for changing its level.
  TILEWAVE_HOST_DEVICE void advance(int turn, int radius) {
    const int ray = (turn + ray_count - lead) % ray_count;
    const Ray<Numbers>& before = levels_[(ray + ray_count - 1) % ray_count];
    const Ray<Numbers>& totals = totals_[turn % 2];
    std::array<Number, 2 * widest_jump + 1> sources;
    for (int jump = 0; jump <= 2 * widest_jump; ++jump) {
      sources[jump] =
          within(static_cast<Number>(radius + jump - widest_jump), nearest_radius, farthest_radius);
    }
    TILEWAVE_INDEPENDENT_STEPS
    for (int lane = 0; lane < Lanes; ++lane) {
      Number best = INT16_MIN;
      Number best_source = 0;
      for (const Number source : sources) {
        const auto change = static_cast<Number>(before[source][lane] - levels_[ray][radius][lane]);
        const auto total = static_cast<Number>(totals[source][lane] -
                                               part(change < 0 ? -change : change, level_weight));
        best_source = total > best ? source : best_source;
        best = total > best ? total : best;
      }
      totals_[1 - turn % 2][radius][lane] = static_cast<Number>(best + gains_[ray][radius][lane]);
      sources_[turn][radius][lane] = best_source;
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

  TILEWAVE_HOST_DEVICE void note_crossings(int ray, const Numbers& radii, int count,
                                           Outline* outlines) const {
    std::array<Numbers, 4> levels;
    for (int lane = 0; lane < Lanes; ++lane) {
      for (int step = 0; step < 4; ++step)
        levels[step][lane] = levels_[ray][radii[lane] + step - 2][lane];
    }
    std::array<Outline::Crossing, Lanes> crossings;
    for (int lane = 0; lane < Lanes; ++lane) {
      const Number fall = slope(levels[0][lane], levels[1][lane], levels[2][lane], levels[3][lane]);
      crossings[lane] = {radii[lane], levels[2][lane], fall, edge(fall)};
    }
    for (int lane = 0; lane < count; ++lane) outlines[lane].at[ray] = crossings[lane];
  }

  TILEWAVE_HOST_DEVICE void trace_back(int count, Outline* outlines) const {
    Numbers radii = best_ends();
    for (int turn = turns - 1; turn >= lead; --turn) {
      if (turn - lead < ray_count) note_crossings(turn - lead, radii, count, outlines);
      for (int lane = 0; lane < Lanes; ++lane) radii[lane] = sources_[turn][radii[lane]][lane];
    }
  }

  alignas(sizeof(Numbers)) std::array<Ray<Numbers>, ray_count> levels_;
  std::array<Ray<Numbers>, ray_count> gains_;
  std::array<Ray<Numbers>, 2> totals_;
  std::array<Ray<Numbers>, turns> sources_;  ///< The radius from which each best path has come.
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
