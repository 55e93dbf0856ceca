#include "tilewave/codelets/relations/overlap.hpp"
#include "tilewave/codelets/relations/relations.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

/// A true object's partner is the found one with the highest intersection over union.
enum Pairing { own_area, covered, common, partner_area, partner_key };

void find_partner(const PlacedObject& truth, std::span<const PlacedObject> near,
                  std::span<double> row) {
  row[own_area] = static_cast<double>(area_of(truth.runs));
  std::pair<double, Index> best;
  for (const PlacedObject& found : near) {
    const auto overlap = static_cast<double>(overlap_of(truth.runs, found.runs));
    if (overlap == 0) continue;
    const auto area = static_cast<double>(area_of(found.runs));
    row[covered] += overlap;
    // On a tie, the lower label, and then the lower id.
    const std::pair merit(overlap / (row[own_area] + area - overlap), -found.label);
    if (merit <= best) continue;
    best = merit;
    row[common] = overlap;
    row[partner_area] = area;
    row[partner_key] = static_cast<double>(found.key);
  }
}

std::vector<double> scores_of(const Rows& rows, Statistics totals) {
  const auto truths = static_cast<double>(rows.size());
  const double found = totals[0][0];
  const double found_area = totals[0][1];
  if (truths + found == 0) return {1, 1, 1, 1, 0, 0, 0};
  double matched = 0;
  double quality = 0;
  double true_area = 0;
  double overlap = 0;
  double intersections = 0;
  double unions = found_area;
  std::vector<std::pair<double, double>> partners;
  for (Index index = 0; index < rows.size(); ++index) {
    const std::span<const double> row = rows.row(index);
    const double united = row[own_area] + row[partner_area] - row[common];
    true_area += row[own_area];
    overlap += row[covered];
    intersections += row[common];
    unions += united;
    if (row[common] > 0) partners.emplace_back(row[partner_key], row[partner_area]);
    if (2 * row[common] <= united) continue;
    ++matched;
    quality += row[common] / united;
  }
  // Only the found objects that are nobody's partner count beside the pairs.
  std::sort(partners.begin(), partners.end());
  partners.erase(std::unique(partners.begin(), partners.end()), partners.end());
  for (const auto& [key, area] : partners) unions -= area;
  return {2 * matched / (truths + found),
          2 * quality / (truths + found),
          intersections / unions,
          2 * overlap / (true_area + found_area),
          matched,
          found,
          truths};
}

Declaration stage(std::string name, std::vector<InputRule> inputs, const Pattern& pattern) {
  return {.name = std::move(name),
          .inputs = std::move(inputs),
          .cost = 0.2,
          .build = [pattern](const Call& call) { return call.emit(pattern); },
          .cpu_only = no_pixels,
          .is_unlisted = true};
}

const Operation pair_stage(stage(
    "match: pair", {objects_input(), objects_input()},
    CompareObjects{{"area", "covered", "common", "partner's area", "partner"}, {}, find_partner}));
const Operation total_stage(stage("match: total", {objects_input()},
                                  Reduce{.start = {0, 0},
                                         .add_object = [](Object object, std::span<double> sums) {
                                           ++sums[0];
                                           sums[1] += static_cast<double>(area_of(object));
                                         }}));
const Operation score_stage(stage("match", {table_input(), statistic_input("totals")},
                                  GatherRows{scores_of}));

const Operation match_operation({
    .name = "match",
    .summary = "Gives F1, PQ, AJI and Dice, then the counts of matched, found and true objects",
    .inputs = {objects_input("found"), objects_input("truth")},
    .build =
        [](const Call& call) {
          if (const Size found = call.input(0).info().size, truth = call.input(1).info().size;
              found != truth)
            call.refuse("its inputs must be of one size, not " + to_string(found) + " and " +
                        to_string(truth));
          return score_stage(
              {pair_stage({call.input(1), call.input(0)}), total_stage({call.input(0)})});
        },
    .cpu_only = no_pixels,
});

}  // namespace

Scores Match::read(const std::vector<double>& numbers) {
  const auto count = [&](int place) { return static_cast<Index>(numbers.at(place)); };
  return {numbers.at(0), numbers.at(1), numbers.at(2), numbers.at(3), count(4), count(5), count(6)};
}

Match match(const Objects& found, const Objects& truth) {
  return Match(match_operation({found, truth}));
}

}  // namespace tilewave
