// An array is seldom straight. So the numbering grows from the middle, always by the core that its
// numbered neighbours place most clearly.

#include <complex>
#include <set>
#include <utility>

#include "tilewave/workflows/cores/steps.hpp"

namespace tilewave::detail {
namespace {

/// x or the column, and y or the row.
using Place = std::complex<double>;

double median_of(std::vector<double> values, double otherwise) {
  if (values.empty()) return otherwise;
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

std::vector<Place> steps_between(const std::vector<Place>& places, double longest) {
  std::vector<Place> steps;
  for (std::size_t index = 0; index < places.size(); ++index) {
    for (const Place other : std::span(places).first(index)) {
      if (std::abs(places[index] - other) < longest) steps.push_back(places[index] - other);
    }
  }
  return steps;
}

/// Turned and scaled so that neighbours are about 1 apart along an axis.
std::vector<Place> straightened(const std::vector<Core>& cores) {
  const double pitch = pitch_of(cores);
  std::vector<Place> places;
  places.reserve(cores.size());
  for (const Core& core : cores) places.emplace_back(core.x / pitch, core.y / pitch);
  Place quadrupled;
  for (const Place step : steps_between(places, 1.25))
    quadrupled += std::polar(1.0, 4 * std::arg(step));
  for (Place& place : places) place *= std::polar(1.0, -std::arg(quadrupled) / 4);
  std::vector<double> across;
  std::vector<double> down;
  for (const Place step : steps_between(places, 1.7)) {
    if (std::abs(step.imag()) < 0.4) across.push_back(std::abs(step.real()));
    if (std::abs(step.real()) < 0.4) down.push_back(std::abs(step.imag()));
  }
  const Place spacing{median_of(across, 1), median_of(down, 1)};
  for (Place& place : places)
    place = {place.real() / spacing.real(), place.imag() / spacing.imag()};
  return places;
}

/// Where the numbered cores say that one lies, with the near ones counting most.
struct Votes {
  Place sum;
  double weight = 0;
  bool is_numbered = false;
};

class Lattice {
 public:
  struct Offer {
    Place cell;
    double doubt = INFINITY;
  };

  Offer best_free_cell(const Votes& votes) const {
    const Place expected = votes.sum / votes.weight;
    Offer best;
    for (int reach = 1; std::isinf(best.doubt); ++reach) {
      for (int down = -reach; down <= reach; ++down) {
        for (int across = -reach; across <= reach; ++across) {
          const Place cell{std::round(expected.real()) + across,
                           std::round(expected.imag()) + down};
          const double doubt = std::abs(cell - expected) + 0.5 / std::sqrt(votes.weight);
          if (doubt < best.doubt && !taken_.contains({cell.real(), cell.imag()}))
            best = {cell, doubt};
        }
      }
    }
    return best;
  }

  void take(Place cell) { taken_.emplace(cell.real(), cell.imag()); }

 private:
  std::set<std::pair<double, double>> taken_;
};

void grow_numbering(std::vector<Core>& cores) {
  const std::vector<Place> places = straightened(cores);
  Place middle;
  for (const Place place : places) middle += place / static_cast<double>(places.size());
  auto next = std::min_element(
                  places.begin(), places.end(),
                  [&](Place a, Place b) { return std::abs(a - middle) < std::abs(b - middle); }) -
              places.begin();
  std::vector<Votes> votes(cores.size());
  Lattice lattice;
  for (Lattice::Offer offer{{}, 0}; std::isfinite(offer.doubt);) {
    const Place cell = std::exchange(offer, {}).cell;
    const Place place = places[next];
    cores[next].column = static_cast<int>(cell.real());
    cores[next].row = static_cast<int>(cell.imag());
    votes[next].is_numbered = true;
    lattice.take(cell);
    for (Index other = 0; other < std::ssize(cores); ++other) {
      if (votes[other].is_numbered) continue;
      const Place step = places[other] - place;
      const double weight = 1 / std::pow(0.1 + std::norm(step), 2);
      votes[other].sum += weight * (cell + step);
      votes[other].weight += weight;
      if (const Lattice::Offer own = lattice.best_free_cell(votes[other]);
          own.doubt < offer.doubt) {
        offer = own;
        next = other;
      }
    }
  }
}

}  // namespace

double pitch_of(const std::vector<Core>& cores) {
  std::vector<double> nearest(cores.size(), INFINITY);
  for (std::size_t index = 0; index < cores.size(); ++index) {
    for (const Core& other : cores) {
      if (&other != &cores[index])
        nearest[index] = std::min(nearest[index], distance_between(cores[index], other));
    }
  }
  return median_of(nearest, 0);
}

void number_on_lattice(std::vector<Core>& cores) {
  if (cores.size() > 1) grow_numbering(cores);
  std::sort(cores.begin(), cores.end(), [](const Core& a, const Core& b) {
    return std::pair(a.row, a.column) < std::pair(b.row, b.column);
  });
  int top = 0;
  int left = 0;
  for (const Core& core : cores) {
    top = std::min(top, core.row);
    left = std::min(left, core.column);
  }
  for (Core& core : cores) {
    core.row += 1 - top;
    core.column += 1 - left;
  }
}

}  // namespace tilewave::detail
