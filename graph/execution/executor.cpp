#include "tilewave/graph/execution/executor.hpp"

#include <chrono>
#include <numeric>

#include "tilewave/graph/execution/gather_report.hpp"
#include "tilewave/graph/execution/pacing.hpp"
#include "tilewave/graph/execution/trace.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/schedulers/models/rank_speeds.hpp"

namespace tilewave::detail {
namespace {

double work_of(const Step& step) {
  return step.cost * static_cast<double>(step.grid.image_size().pixels());
}

/// Such a step has to visit all its tiles in its own phase: nobody else would ask for them.
bool drives(const Step& step) {
  return step.visits_all || std::any_of(step.supplied.begin(), step.supplied.end(),
                                        [](const Port* port) { return port->is_kept(); });
}

class Executor {
 public:
  Executor(RunContext& run, Schedule& schedule, const std::function<void(double)>& progress)
      : run_(run), schedule_(schedule), progress_(progress) {}

  void run_phases() {
    int last_phase = 0;
    double total_work = 0;
    for (const auto& step : schedule_.steps) {
      last_phase = std::max(last_phase, step->site.phase);
      total_work += work_of(*step);
    }
    run_.advance = [&progress = progress_, total_work, done = 0.0](double work) mutable {
      done += work;
      if (progress && total_work > 0) progress(std::min(1.0, done / total_work));
    };
    for (int phase = 0; phase <= last_phase; ++phase) run_phase(phase);
  }

 private:
  void run_phase(int phase) {
    std::vector<Step*> steps;
    double work = 0;
    for (const auto& step : schedule_.steps) {
      if (step->site.phase != phase) continue;
      steps.push_back(step.get());
      work += step->tells_progress ? 0 : work_of(*step);
    }
    for (Port& port : schedule_.ports) port.begin_phase(phase);
    for (Step* step : steps) step->begin();
    announce_needs(steps);
    for (Step* step : steps) step->sweep_ahead();

    const std::vector<std::vector<Step*>> sweeps = drivers_by_grid(steps);
    double driving_work = 0;
    for (const auto& drivers : sweeps) driving_work += work_of(*drivers[0]);
    for (const auto& drivers : sweeps) {
      sweep(drivers, driving_work > 0 ? work * work_of(*drivers[0]) / driving_work : 0);
    }
    for (Step* step : steps) step->finish();
  }

  /// Users come first, so that each step knows which of its tiles are wanted.
  void announce_needs(const std::vector<Step*>& steps) {
    for (auto place = std::ssize(steps) - 1; place >= 0; --place) {
      const Step& step = *steps[place];
      for (Index tile = 0; tile < step.grid.count(); ++tile) {
        const auto wants = [tile](const Port* port) { return port->is_wanted(tile); };
        if (!drives(step) && std::none_of(step.supplied.begin(), step.supplied.end(), wants))
          continue;
        if (step.is_in_journal(tile)) continue;
        for (const Need& need : step.needs(tile)) need.port->announce(need);
      }
    }
    for (Port& port : schedule_.ports) port.drop_unwanted();
  }

  static std::vector<std::vector<Step*>> drivers_by_grid(const std::vector<Step*>& steps) {
    std::vector<std::vector<Step*>> sweeps;
    for (Step* step : steps) {
      if (!drives(*step)) continue;
      const auto same_grid = std::find_if(sweeps.begin(), sweeps.end(), [&](const auto& drivers) {
        return drivers[0]->grid == step->grid;
      });
      (same_grid == sweeps.end() ? sweeps.emplace_back() : *same_grid).push_back(step);
    }
    return sweeps;
  }

  /// All steps of a grid take their turn at a tile before the next, so that its data are soon
  /// freed.
  void sweep(const std::vector<Step*>& drivers, double work) {
    const TileGrid& grid = drivers[0]->grid;
    const std::vector<double>& costs = run_.costs(grid);
    const double total_cost = std::accumulate(costs.begin(), costs.end(), 0.0);
    const double block_cost = *std::max_element(costs.begin(), costs.end()) *
                              static_cast<double>(run_.settings.block_tiles);
    double in_block = 0;
    sweep_tiles(run_, grid, work / 1e9, [&](Index tile) {
      if (in_block >= block_cost) {
        for (Step* step : drivers) step->end_block();
        in_block = 0;
      }
      for (Step* step : drivers) step->visit(tile);
      in_block += costs[tile];
      run_.advance(work * costs[tile] / total_cost);
    });
  }

  RunContext& run_;
  Schedule& schedule_;
  const std::function<void(double)>& progress_;
};

/// Else the results would be a mixture of two files.
void check_inputs_unchanged(const Plan& plan) {
  for (const PlannedNode& node : plan) {
    if (const auto* read = node.data->read()) check_unchanged(read->source->info().files);
  }
}

/// So that the ranks share what is left. The last step that has a tile speaks for it.
void discount_resumed_tiles(const Schedule& schedule, RunContext& run) {
  for (auto step = schedule.steps.rbegin();
       run.resumes() && step != schedule.steps.rend() && run.report.tiles_resumed == 0; ++step) {
    for (Index tile = 0; tile < (*step)->grid.count(); ++tile) {
      if (!(*step)->is_in_journal(tile)) continue;
      run.discount((*step)->grid, tile);
      ++run.report.tiles_resumed;
    }
  }
}

void count_tiles(const Schedule& schedule, Report& report) {
  for (const auto& step : schedule.steps) {
    if (step->site.node.read() != nullptr || step->site.node.traits().fetches_from_source) continue;
    report.tiles = std::max(report.tiles, step->grid.count());
  }
}

}  // namespace

Report execute(const Plan& plan, const Settings& settings, Engine& engine,
               PerformanceModels& models, const RunOptions& options, bool measures_speeds) {
  const auto start = std::chrono::steady_clock::now();
  const Index spilled_before = Spill::bytes_written();
  const std::function<void(double)> progress =
      engine.ranks().rank() == 0 ? options.progress : nullptr;
  const RankSpeeds speeds = rank_speeds(engine, models, options.devices);
  RunContext run(engine, settings, options, speeds.values);
  const std::stop_callback on_stop(options.stop, [&] {
    run.queue.fail(std::make_exception_ptr(Error(std::string(RunOptions::interrupted))));
  });
  Schedule schedule;
  try {
    const OutputFile* trace = settings.has_trace ? &run.open_output(options.trace) : nullptr;
    if (trace != nullptr) run.queue.keep_events();
    lower(plan, run, schedule);
    discount_resumed_tiles(schedule, run);
    Executor(run, schedule, progress).run_phases();
    run.queue.barrier();
    if (trace != nullptr) write_trace(*trace, engine.info().workers, run);
    run.queue.together([&] { check_inputs_unchanged(plan); });
    run.commit_outputs();
    if (run.journal) run.journal->remove_all(run.ranks());
  } catch (const std::exception& error) {
    // The other ranks know nothing of a fault between two agreements, and would wait for ever.
    if (!run.queue.has_stopped() && run.ranks().count() > 1) run.ranks().abort(error.what());
    run.queue.cancel();
    throw;
  }
  run.report.tile_size = settings.tile;
  count_tiles(schedule, run.report);
  if (measures_speeds) record_worker_speeds(run.queue.logs(), models);
  run.report.partitioner = settings.partitioner;
  run.report.bad_tiles = run.reader.gather_bad_tiles(run.ranks());
  gather_report(run.queue, Spill::bytes_written() - spilled_before, engine, run.report);
  run.report.has_own_partitioner = settings.has_own_partitioner;
  run.report.uncalibrated_ranks = speeds.uncalibrated;
  for (std::size_t rank = 0; rank < speeds.values.size(); ++rank)
    run.report.ranks.at(rank).speed = speeds.values[rank];
  run.report.seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return run.report;
}

}  // namespace tilewave::detail
