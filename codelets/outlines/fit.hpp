#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>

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
    for (int ray = 0; ray < ray_count; ++ray) rate(ray);
    for (Numbers& total : totals_[0]) total = {};
    for (int turn = 0; turn < turns; ++turn) advance(turn);
    trace_back(static_cast<int>(centres.size()), outlines);
  }

 private:
  using Number = std::int16_t;
  using Numbers = std::array<Number, Lanes>;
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

  TILEWAVE_HOST_DEVICE Number slope(int ray, int radius, int lane) const {
    const auto fall = [&](int from, int to) {
      return static_cast<Number>(levels_[ray][radius + from][lane] -
                                 levels_[ray][radius + to][lane]);
    };
    return static_cast<Number>(fall(-1, 1) - part(fall(-2, 0), inner_weight));
  }

  /// It flattens, so that one sharp stretch cannot make up for a missing one.
  TILEWAVE_HOST_DEVICE Number edge(int ray, int radius, int lane) const {
    const Number fall = slope(ray, radius, lane);
    return static_cast<Number>(within(fall, -faint_edge, faint_edge) +
                               part(within(fall, -clear_edge, clear_edge), clear_weight));
  }

  /// A crossing gains by its edge, and loses by the background inside it.
  TILEWAVE_HOST_DEVICE void rate(int ray) {
    Numbers losses{};
    for (int radius = nearest_radius; radius <= farthest_radius; ++radius) {
      for (int lane = 0; lane < Lanes; ++lane) {
        const Number here = edge(ray, radius, lane);
        const Number pale = within(inside_level - levels_[ray][radius][lane], 0, 512);
        losses[lane] += part(pale, outside_weight);
        gains_[ray][radius][lane] = within(here - losses[lane], worst_gain, 512);
      }
    }
  }

  /// Keeps the jump where it does better. A path pays for changing its level.
  TILEWAVE_HOST_DEVICE static void try_jump(int jump, const Numbers& totals, const Numbers& before,
                                            const Numbers& level, Numbers& best, Numbers& jumps) {
    for (int lane = 0; lane < Lanes; ++lane) {
      const auto change = static_cast<Number>(before[lane] - level[lane]);
      const auto total =
          static_cast<Number>(totals[lane] - part(change < 0 ? -change : change, level_weight));
      jumps[lane] = total > best[lane] ? static_cast<Number>(jump) : jumps[lane];
      best[lane] = total > best[lane] ? total : best[lane];
    }
  }

  /// Extends the best path to each radius by one ray.
  TILEWAVE_HOST_DEVICE void advance(int turn) {
    const int ray = (turn + ray_count - lead) % ray_count;
    const Ray<Numbers>& before = levels_[(ray + ray_count - 1) % ray_count];
    for (int radius = nearest_radius; radius <= farthest_radius; ++radius) {
      const Numbers level = levels_[ray][radius];
      Numbers best;
      Numbers jumps{};
      for (Number& total : best) total = INT16_MIN;
      for (int jump = -widest_jump; jump <= widest_jump; ++jump) {
        const int from = radius + jump;
        if (from < nearest_radius || from > farthest_radius) continue;
        try_jump(jump, totals_[turn % 2][from], before[from], level, best, jumps);
      }
      for (int lane = 0; lane < Lanes; ++lane) best[lane] += gains_[ray][radius][lane];
      totals_[1 - turn % 2][radius] = best;
      jumps_[turn][radius] = jumps;
    }
  }

  TILEWAVE_HOST_DEVICE void trace_back(int count, Outline* outlines) const {
    const Ray<Numbers>& totals = totals_[turns % 2];
    Numbers radii{};
    Numbers best;
    for (Number& total : best) total = INT16_MIN;
    for (Number radius = nearest_radius; radius <= farthest_radius; ++radius) {
      for (int lane = 0; lane < Lanes; ++lane) {
        radii[lane] =
            radius == nearest_radius || totals[radius][lane] > best[lane] ? radius : radii[lane];
        best[lane] = totals[radius][lane] > best[lane] ? totals[radius][lane] : best[lane];
      }
    }
    for (int turn = turns - 1; turn >= lead; --turn) {
      const int ray = turn - lead;
      for (int lane = 0; lane < count && ray < ray_count; ++lane) {
        const Number radius = radii[lane];
        outlines[lane].at[ray] = {radius, levels_[ray][radius][lane], slope(ray, radius, lane),
                                  edge(ray, radius, lane)};
      }
      for (int lane = 0; lane < count; ++lane) radii[lane] += jumps_[turn][radii[lane]][lane];
    }
  }

  std::array<Ray<Numbers>, ray_count> levels_;
  std::array<Ray<Numbers>, ray_count> gains_;
  std::array<Ray<Numbers>, 2> totals_;
  std::array<Ray<Numbers>, turns> jumps_;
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
