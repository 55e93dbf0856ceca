#include "tilewave/graph/lowering/lower.hpp"

#include "tilewave/io/picture.hpp"
#include "tilewave/io/volume_writer.hpp"

namespace tilewave::detail {
namespace {

class ReadStep final : public Step {
 public:
  ReadStep(const Site& where, const Read& read)
      : Step(where), read_(read), lent_(run.in_place(*read.source)) {
    supplies(site.output);
    variant = ", " + read.source->info().kind;
  }

 private:
  void submit(Index tile, const std::vector<Window>& /*windows*/) override {
    if (lent_ != nullptr) return site.output->put(tile, {.lent = lent_});
    Task task = task_for(tile);
    submit_pixels(task, *site.output, tile, [this](TaskContext& context, const View& pixels) {
      run.reader.read(*read_.source, read_.level, pixels, context);
    });
  }

  const Read& read_;
  const ConstView* lent_;
};

class EndRoundStep final : public Step {
 public:
  explicit EndRoundStep(const Site& where) : Step(where) { supplies(site.output); }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    site.output->put(tile, windows[0].tile());
  }
};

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
              &schedule.ports.emplace_back(run, node.data->kind, run.grid_of(info), info.format)};
    site.output->maker = node.data->name;
    for (const int input : node.inputs) site.inputs.push_back(sites[input].output);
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

void lower_node(const Plan& plan, const PlannedNode& node, const Site& site, Schedule& schedule) {
  if (node.ghost) return lower_with_ghost(site, *node.ghost, schedule);
  const auto lower_action = [&]<class Kind>(const Kind& action) {
    if constexpr (std::is_same_v<Kind, Warp>) {
      lower_warp(site, action, std::get_if<Read>(&plan[node.inputs[0]].data->action), schedule);
    } else if constexpr (std::is_same_v<Kind, Gate>) {
      lower_gate(site, action, plan[node.inputs[1]].ready(), schedule);
    } else if constexpr (std::is_same_v<Kind, WriteImage>) {
      if (VolumeWriter::handles(action.path, site.node.info.size))
        return lower_volume(site, action.path, schedule);
      (is_picture_path(action.path) ? lower_picture : lower_pyramid)(site, action.path, schedule);
    } else if constexpr (!std::is_same_v<Kind, Pointwise> && !std::is_same_v<Kind, Stencil>) {
      lower(site, action, schedule);
    }
  };
  std::visit(lower_action, node.data->action);
}

}  // namespace

void lower(const Site& site, const Read& read, Schedule& schedule) {
  schedule.add<ReadStep>(site, read);
}

void lower(const Site& site, const EndRound& /*end*/, Schedule& schedule) {
  schedule.add<EndRoundStep>(site);
}

void lower(const Plan& plan, RunContext& run, Schedule& schedule) {
  const std::vector<Site> sites = make_sites(plan, run, schedule);
  for (std::size_t place = 0; place < plan.size(); ++place) {
    const int group = plan[place].group;
    if (group < 0) {
      lower_node(plan, plan[place], sites[place], schedule);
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
