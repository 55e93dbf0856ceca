#include <utility>

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/pixels/ghost_step.hpp"
#include "tilewave/graph/patterns/wavefront.hpp"

namespace tilewave::detail {
namespace {

/// The one value that a wavefront must end with, given these windows of its inputs.
std::optional<Pixel> final_value(const Wavefront& wavefront, std::span<const Window> inputs) {
  std::optional<Pixel> guide = inputs[1].constant();
  if (!wavefront.closed || !guide) return std::nullopt;
  if (guide == Pixel(inputs[1].format, *wavefront.closed) || guide == inputs[0].constant())
    return guide;
  return std::nullopt;
}

/// Solves each tile by itself. Then, in rounds, small tasks compare the edges of neighbours, and
/// only tiles whose edge would change are taken up again, starting from those pixels.
class WavefrontStep final : public Step {
 public:
  WavefrontStep(const Site& where, const Wavefront& wavefront)
      : Step(where),
        wavefront_(wavefront),
        format_(where.output->format),
        reach_{1, 1, grid.image_size().depth > 1 ? 1 : 0},
        may_pass_over_(run.queue.may_pass_over(most_bytes_of_a_round_task())),
        first_edges_(run.queue.new_series(grid.count())),
        tiles_(grid.count()) {}

  void end_block() override { settle_around(++blocks_ - 1); }

  /// What crosses between blocks is settled block by block too, back and forth, so that a tile
  /// comes back from the disk once for many rounds.
  void finish() override {
    end_block();
    for (int pass = 1; !unchecked_.empty(); ++pass) {
      for (int step = 0; step < blocks_; ++step)
        settle_around(pass % 2 == 0 ? step : blocks_ - 1 - step);
    }
    for (Index tile = 0; tile < grid.count(); ++tile) {
      site.output->put(tile, std::exchange(tiles_[tile], {}).state);
    }
  }

 private:
  struct Tile {
    TileValue state;  ///< Constant only if nothing can change it.
    Window guide;
    DatumPtr edges;  ///< The frame of the state, then that of the guide. Fresh in each round.
    int resumes = 0;
    int block = 0;
    bool is_solved = false;
    bool is_unchecked = false;
    bool is_far = false;  ///< This rank runs and supplies none of its rounds' tasks.
  };

  Frame frame_of(Index tile) const { return {grid.box(tile), reach_, format_}; }
  Frame guide_frame_of(Index tile) const { return {grid.box(tile), reach_, guide_format()}; }
  Index edge_bytes(Index tile) const {
    return frame_of(tile).bytes() + guide_frame_of(tile).bytes();
  }
  PixelFormat guide_format() const { return site.inputs[1]->format; }
  Box surroundings(Index tile) const { return grid.box(tile).grown(reach_); }

  void submit(Index index, const std::vector<Window>& windows) override {
    Tile& tile = tiles_[index];
    tile.is_solved = true;
    tile.block = blocks_;

    recheck(index);
    recheck_neighbours(index);
    if (const std::optional<Pixel> value = final_value(wavefront_, windows)) {
      tile.state.constant = *value;
      return;
    }
    Task task = task_for(index);
    tile.guide = windows[1];
    tile.is_far = is_far(index);
    tile.state.datum = site.output->new_datum(index, task.rank);
    tile.edges = first_edges_.make(index, task.rank, edge_bytes(index));
    task.body = [this, index, inputs = read_windows(task, windows),
                 state = task.write(tile.state.datum),
                 edges = task.write(tile.edges)](TaskContext& context) {
      const std::vector<ConstView> views = views_of(inputs, context);
      const View pixels = View::packed(context.bytes(state).data(), grid.box(index), format_);
      run_kernel(wavefront_.solve, wavefront_.cuda_solve, context.processor(), views, pixels);
      pack_edges(index, pixels, views[1], context.bytes(edges), context.processor());
    };
    run.queue.submit(std::move(task));
  }

  void pack_edges(Index tile, const ConstView& state, const ConstView& guide, Bytes edges,
                  const Processor& processor) const {
    const Frame frame = frame_of(tile);
    frame.pack(state, edges.data(), processor);
    guide_frame_of(tile).pack(guide, edges.data() + frame.bytes(), processor);
  }

  /// The state and the guide, with ample room for the edges of all neighbours.
  Index most_bytes_of_a_round_task() const {
    const Size tile = grid.box(0).size();
    return format_.bytes(tile) + guide_format().bytes(tile) + 28 * edge_bytes(0);
  }

  bool is_far(Index tile) const {
    bool far = may_pass_over_;
    const std::vector<int>& owners = run.fixed_owners(grid);
    grid.visit_under(surroundings(tile),
                     [&](Index other) { far = far && owners[other] != run.ranks().rank(); });
    const DatumPtr& guide = tiles_[tile].guide.tile().datum;
    return far && !(guide && guide->owner() == run.ranks().rank());
  }

  void recheck(Index tile) {
    if (!std::exchange(tiles_[tile].is_unchecked, true)) unchecked_.push_back(tile);
  }

  void recheck_neighbours(Index tile) {
    grid.visit_under(surroundings(tile), [&](Index other) {
      if (other != tile && tiles_[other].is_solved) recheck(other);
    });
  }

  Window neighbours_of(Index tile) const {
    Window window{surroundings(tile), format_};
    grid.visit_under(window.box, [&](Index other) {
      const Tile& neighbour = tiles_[other];
      if (other == tile || !neighbour.is_solved) return;
      if (neighbour.edges) return frame_of(other).add_to(window, neighbour.edges);
      window.pieces.push_back({grid.box(other), neighbour.state});
    });
    return window;
  }

  Window own_edges(Index tile) const {
    Window window{grid.box(tile), format_};
    frame_of(tile).add_to(window, tiles_[tile].edges);
    return window;
  }

  Window guide_edges(Index tile) const {
    Window window{grid.box(tile), guide_format()};
    guide_frame_of(tile).add_to(window, tiles_[tile].edges, frame_of(tile).bytes());
    return window;
  }

  void settle_around(int block) {
    for (auto unstable = find_unstable(block); !unstable.empty(); unstable = find_unstable(block)) {
      ++run.report.wavefront_rounds;
      const DatumSeries series = run.queue.new_series(grid.count());
      // All tasks of a round read the edges from before it, so none waits for another.
      std::vector<DatumPtr> edges;
      for (const Index tile : unstable) {
        edges.push_back(series.make(tile, owner(tile), edge_bytes(tile)));
        submit_resume(tile, edges.back());
      }
      for (std::size_t place = 0; place < unstable.size(); ++place) {
        tiles_[unstable[place]].edges = edges[place];
        recheck_neighbours(unstable[place]);
      }
    }
  }

  /// In a block and those next to it. A block's size allows for a task's working memory, so the
  /// states and guides of three fit.
  std::vector<Index> find_unstable(int block) {
    std::vector<Index> candidates;
    std::erase_if(unchecked_, [&](Index tile) {
      const bool is_near = std::abs(tiles_[tile].block - block) <= 1;
      if (is_near && tiles_[tile].edges) candidates.push_back(tile);
      tiles_[tile].is_unchecked = !is_near;
      return is_near;
    });
    std::sort(candidates.begin(), candidates.end());
    if (candidates.empty()) return {};
    would_change_.assign(candidates.size(), 0);
    for (std::size_t place = 0; place < candidates.size(); ++place) {
      submit_check(candidates[place], would_change_[place]);
    }
    run.wait_and_sum(would_change_);
    std::vector<Index> unstable;
    for (std::size_t place = 0; place < candidates.size(); ++place) {
      if (would_change_[place] != 0) unstable.push_back(candidates[place]);
    }
    return unstable;
  }

  void submit_check(Index tile, Index& would_change) {
    if (tiles_[tile].is_far) return run.queue.pass_over(owner(tile), 0);
    Task task = task_for(tile, "compare edges");
    task.has_cuda = false;
    // The first change that it finds ends it, and most tiles change in their first rounds.
    task.variant += ", after " + std::to_string(std::min(tiles_[tile].resumes, 3));
    const Window neighbours = neighbours_of(tile);
    task.estimate.nanoseconds =
        static_cast<double>(frame_of(tile).bytes() * std::ssize(neighbours.pieces)) / 4;
    task.body = [this, &would_change, state = TaskWindow(task, own_edges(tile)),
                 guide = TaskWindow(task, guide_edges(tile)),
                 around = TaskWindow(task, neighbours)](TaskContext& context) {
      const std::vector<ConstView> states = state.pieces(context);
      const std::vector<ConstView> guides = guide.pieces(context);
      for (const ConstView& neighbour : around.pieces(context)) {
        for (std::size_t strip = 0; strip < states.size() && would_change == 0; ++strip) {
          would_change = wavefront_.would_change(neighbour, states[strip], guides[strip]) ? 1 : 0;
        }
      }
    };
    run.queue.submit(std::move(task));
  }

  void submit_resume(Index tile, const DatumPtr& new_edges) {
    if (tiles_[tile].is_far) {
      return run.queue.pass_over(owner(tile), tiles_[tile].state.datum->size() + new_edges->size());
    }
    Task task = task_for(tile, "resume");
    // Each round has less left to change.
    task.estimate.nanoseconds /= 4 << std::min(2 * tiles_[tile].resumes++, 6);
    task.body = [this, tile, around = TaskWindow(task, neighbours_of(tile)),
                 guide = TaskWindow(task, tiles_[tile].guide),
                 state = task.update(tiles_[tile].state.datum),
                 edges = task.write(new_edges)](TaskContext& context) {
      const View pixels = View::packed(context.bytes(state).data(), grid.box(tile), format_);
      const ConstView guide_pixels = guide.view(context);
      if (Gpu* gpu = context.processor().gpu) {
        wavefront_.cuda_resume(around.pieces(context), pixels, guide_pixels, *gpu);
      } else {
        wavefront_.resume(around.pieces(context), pixels, guide_pixels, context.scratch());
      }
      pack_edges(tile, pixels, guide_pixels, context.bytes(edges), context.processor());
    };
    run.queue.submit(std::move(task));
  }

  const Wavefront& wavefront_;
  PixelFormat format_;
  Point reach_;
  bool may_pass_over_;
  DatumSeries first_edges_;
  std::vector<Tile> tiles_;
  int blocks_ = 0;
  std::vector<Index> unchecked_;
  std::vector<Index> would_change_;
};

class GhostWavefrontStep final : public GhostStep {
 public:
  GhostWavefrontStep(const Site& where, const Wavefront& wavefront)
      : GhostStep(where), wavefront_(wavefront) {}

 private:
  void solve(std::span<const ConstView> inputs, const View& result,
             const Processor& processor) const override {
    run_kernel(wavefront_.solve, wavefront_.cuda_solve, processor, inputs, result);
  }
  std::optional<Pixel> constant_result(const std::vector<Window>& windows) const override {
    return final_value(wavefront_, windows);
  }

  const Wavefront& wavefront_;
};

}  // namespace

void lower(const Site& site, const Wavefront& wavefront, Schedule& schedule) {
  if (site.ghost) {
    schedule.add<GhostWavefrontStep>(site, wavefront);
  } else {
    schedule.add<WavefrontStep>(site, wavefront);
  }
}

}  // namespace tilewave::detail
