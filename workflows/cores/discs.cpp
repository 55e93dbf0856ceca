#include <map>
#include <numbers>
#include <numeric>

#include "tilewave/workflows/cores/steps.hpp"

namespace tilewave::detail {
namespace {

/// In radii: the rim of glass that a core is expected to have, and how close two may come.
constexpr double rim = 1.2;
constexpr double closest = 1.75;
/// Shares of a disc. From the first on, tissue is a core wherever it lies; from the second, if it
/// lies where the array has room for one.
constexpr double sure_share = 0.4;
constexpr double least_share = 0.02;

/// The tissue that no disc has claimed yet, as running sums along each row.
class Unclaimed {
 public:
  explicit Unclaimed(const Raster& tissue)
      : size_(tissue.size()), sums_((size_.width + 1) * size_.height) {
    for (Index y = 0; y < size_.height; ++y) {
      for (Index x = 0; x < size_.width; ++x)
        row(y)[x + 1] = row(y)[x] + static_cast<int>(tissue.get({x, y}));
    }
  }

  /// Of the disc's area. Beyond the image lies glass.
  double share(Point centre, double radius) {
    Index total = 0;
    const Index area = visit_rows(centre, radius, [&](const int* sums, Index begin, Index end) {
      total += sums[end] - sums[begin];
    });
    return static_cast<double>(total) / static_cast<double>(area);
  }

  void claim(Point centre, double radius) {
    visit_rows(centre, radius, [&](int* sums, Index begin, Index end) {
      const int taken = sums[end] - sums[begin];
      for (Index x = begin + 1; x <= size_.width; ++x)
        sums[x] = x <= end ? sums[begin] : sums[x] - taken;
    });
  }

 private:
  int* row(Index y) { return &sums_[y * (size_.width + 1)]; }

  template <class Visit>
  Index visit_rows(Point centre, double radius, Visit visit) {
    Index area = 0;
    for (auto dy = -static_cast<Index>(radius); dy <= static_cast<Index>(radius); ++dy) {
      const auto half =
          static_cast<Index>(std::sqrt(radius * radius - static_cast<double>(dy * dy)));
      area += 2 * half + 1;
      if (const Index y = centre.y + dy; y >= 0 && y < size_.height) {
        visit(row(y), std::max<Index>(0, centre.x - half),
              std::min(size_.width, centre.x + half + 1));
      }
    }
    return area;
  }

  Size size_;
  std::vector<int> sums_;
};

struct Candidate {
  Point at;
  double score = 0;
  double inside = 0;
  double around = 0;

  Core core(double radius) const {
    return {0, 0, static_cast<double>(at.x) + 0.5, static_cast<double>(at.y) + 0.5, radius};
  }

  void rate(Unclaimed& tissue, double radius) {
    inside = tissue.share(at, radius);
    score = 0;
    if (inside < least_share) return;
    around = (tissue.share(at, rim * radius) * rim * rim - inside) / (rim * rim - 1);
    // Of the discs that hold a whole fragment, the one with it in the middle wins.
    score = inside - 0.5 * around + 0.01 * tissue.share(at, 0.6 * radius);
  }
};

std::vector<Candidate> best_first(const Raster& mask, double radius) {
  Unclaimed tissue(mask);
  const auto step = std::max<Index>(1, static_cast<Index>(radius / 12));
  std::vector<Candidate> open;
  for (Index y = 0; y < mask.size().height; y += step) {
    for (Index x = 0; x < mask.size().width; x += step)
      open.emplace_back(Candidate{{x, y}}).rate(tissue, radius);
  }
  std::vector<Candidate> chosen;
  for (;;) {
    std::erase_if(open, [](const Candidate& candidate) { return candidate.inside < least_share; });
    const auto top =
        std::max_element(open.begin(), open.end(),
                         [](const Candidate& a, const Candidate& b) { return a.score < b.score; });
    if (top == open.end() || top->score < least_share) return chosen;
    const Candidate best = chosen.emplace_back(*top);
    tissue.claim(best.at, rim * radius);
    for (Candidate& other : open) {
      const Point away = other.at - best.at;
      const auto squared =
          static_cast<double>(away.x * away.x + away.y * away.y) / (radius * radius);
      if (squared < closest * closest) {
        other.inside = 0;
      } else if (squared < 4 * rim * rim) {
        other.rate(tissue, radius);
      }
    }
  }
}

/// Bands, such as a coverslip's edge, and large pieces of tissue go on beyond the rim.
bool stands_alone(const Candidate& candidate) { return candidate.around < 0.5 * candidate.inside; }

/// Whether the step to one of its neighbours is common in the array.
bool is_in_step(const Core& own, const std::vector<Core>& cores, double pitch) {
  return std::any_of(cores.begin(), cores.end(), [&](const Core& neighbour) {
    if (distance_between(own, neighbour) > 1.3 * pitch) return false;
    Index alike = 0;
    for (Core moved : cores) {
      moved.x += own.x - neighbour.x;
      moved.y += own.y - neighbour.y;
      for (const Core& other : cores)
        alike += distance_between(moved, other) < 0.28 * pitch ? 1 : 0;
    }
    return 4 * alike >= std::ssize(cores);
  });
}

}  // namespace

double typical_radius(const Raster& depths, const Raster& pieces) {
  std::map<double, std::pair<double, double>> depth_and_area;
  for (Index y = 0; y < depths.size().height; ++y) {
    for (Index x = 0; x < depths.size().width; ++x) {
      if (pieces.get({x, y}) == 0) continue;
      auto& [depth, area] = depth_and_area[pieces.get({x, y})];
      depth = std::max(depth, depths.get({x, y}));
      ++area;
    }
  }
  std::vector<double> radii;
  for (const auto& [label, piece] : depth_and_area) {
    const auto [depth, area] = piece;
    const bool is_band = area > 40 * depth * depth;
    if (depth < 3 || !std::isfinite(depth) || is_band) continue;
    // An oval or notched core is wider than the disc within it. Two that touch have twice its area.
    const double discs = area / (std::numbers::pi * depth * depth);
    radii.push_back(discs < 1.8 ? depth * std::sqrt(discs) : depth);
  }
  std::sort(radii.begin(), radii.end());
  // Many cores are not whole, and specks must count for little.
  double left = 0.7 * std::accumulate(radii.begin(), radii.end(), 0.0);
  for (const double radius : radii) {
    left -= radius;
    if (left <= 0) return radius;
  }
  return 0;
}

std::vector<Core> place_discs(const Raster& tissue, double radius) {
  const std::vector<Candidate> candidates = best_first(tissue, radius);
  const auto is_sure = [](const Candidate& candidate) {
    return candidate.inside >= sure_share && stands_alone(candidate);
  };
  std::vector<Core> cores;
  for (const Candidate& candidate : candidates) {
    if (is_sure(candidate)) cores.push_back(candidate.core(radius));
  }
  if (cores.size() < 2) return cores;
  const double pitch = pitch_of(cores);
  const std::vector<Core> sure = cores;
  for (const Candidate& candidate : candidates) {
    const Core own = candidate.core(radius);
    const auto is_near = [&](const Core& other) {
      return distance_between(own, other) < 0.7 * pitch;
    };
    if (std::none_of(cores.begin(), cores.end(), is_near) && is_in_step(own, sure, pitch))
      cores.push_back(own);
  }
  return cores;
}

void widen_to_glass(std::vector<Core>& cores, const Raster& mask) {
  if (cores.empty()) return;
  Unclaimed tissue(mask);
  const auto mean_share = [&](double radius) {
    double sum = 0;
    for (const Core& core : cores)
      sum += tissue.share({static_cast<Index>(core.x), static_cast<Index>(core.y)}, radius);
    return sum / static_cast<double>(cores.size());
  };
  constexpr double step = 1.05;
  double radius = step * cores[0].radius;
  const double widest = std::min(1.5 * radius, cores.size() > 1 ? pitch_of(cores) / 2 : INFINITY);
  while (step * radius <= widest &&
         step * step * mean_share(step * radius) - mean_share(radius) > 0.05 * (step * step - 1)) {
    radius *= step;
  }
  for (Core& core : cores) core.radius = radius;
}

}  // namespace tilewave::detail
