#include "tilewave/graph/lowering/lower.hpp"

#include "tilewave/graph/patterns.hpp"
#include "tilewave/graph/patterns/label_pieces.hpp"

namespace tilewave::detail {
namespace {

std::vector<Site> make_sites(const Plan& plan, RunContext& run, Schedule& schedule) {
  std::vector<Site> sites;
  std::vector<ImageInfo> seen;
  for (const PlannedNode& node : plan) {
    const ImageInfo& info = node.data->info;
    const auto is_alike = [&](const ImageInfo& other) {
      return other.size == info.size && other.origin == info.origin && other.scale == info.scale;
    };
    if (std::none_of(seen.begin(), seen.end(), is_alike))
      run.apply_cost_map(seen.emplace_back(info));
    Site site{run,
              *node.data,
              node.phase,
              {},
              &schedule.ports.emplace_back(run, node.data->kind, run.grid_of(info), info.format),
              node.ghost};
    site.output->maker = node.data->name;
    site.output->source = node.data->read();
    site.output->columns = node.data->traits().columns;
    site.output->ready = node.ready();
    for (const int input : node.inputs) site.inputs.push_back(sites[input].output);
    if (run.journal) {
      std::string lineage = node.data->name + ' ' + node.data->details;
      for (const Port* input : site.inputs)
        lineage.append(input->lineage.begin(), input->lineage.end());
      fingerprint_of(lineage).copy(site.output->lineage.data(), site.output->lineage.size());
    }
    sites.push_back(std::move(site));
  }
  return sites;
}

void lower_group(const Plan& plan, const std::vector<Site>& sites, int group, Schedule& schedule) {
  std::vector<Site> members;
  std::vector<Port*> results;
  for (std::size_t place = 0; place < plan.size(); ++place) {
    if (plan[place].group == group) {
      members.push_back(sites[place]);
      continue;
    }
    for (const int input : plan[place].inputs) {
      Port* port = sites[input].output;
      if (plan[input].group == group && std::count(results.begin(), results.end(), port) == 0) {
        results.push_back(port);
      }
    }
  }
  lower_fused(members, results, schedule);
}

template <class... Patterns>
void lower_one_of(const Site& site, Schedule& schedule) {
  const auto lower_if = [&](const auto* pattern) {
    if (pattern != nullptr) lower(site, *pattern, schedule);
    return pattern != nullptr;
  };
  ensure((... || lower_if(site.node.pattern.as<Patterns>())), "a pattern has no lowering");
}

constexpr auto lower_node =
    lower_one_of<Read, EndRound, Warp, Gate, Reduce, Gather, Wavefront, ComponentFilter,
                 FindObjects, LabelPieces, LocalObjects, ObjectFilter, ObjectTransform, Measure,
                 Paint, MapRows, ObjectsWithRows, NearRows, GatherRows, CompareObjects,
                 ReshapeObjects, ObjectsFromLabels, BlockObjects, LineSweep, MergeTree,
                 PaintRegions, MeasureRegions, CollectImage, CollectStatistic, CollectRows,
                 Summarise, WriteImage, WriteTable>;

}  // namespace

void lower(const Plan& plan, RunContext& run, Schedule& schedule) {
  const std::vector<Site> sites = make_sites(plan, run, schedule);
  for (std::size_t place = 0; place < plan.size(); ++place) {
    const int group = plan[place].group;
    if (group < 0) {
      lower_node(sites[place], schedule);
    } else if (place == 0 || plan[place - 1].group != group) {
      lower_group(plan, sites, group, schedule);
    }
  }
  for (const auto& step : schedule.steps) {
    for (Port* input : step->site.inputs) {
      input->keep_until(step->site.phase);
      ++input->readers;
    }
  }
}

}  // namespace tilewave::detail
