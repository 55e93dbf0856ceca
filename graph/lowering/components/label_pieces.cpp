#include "tilewave/graph/patterns/label_pieces.hpp"

#include <mutex>
#include <utility>

#include "tilewave/core/union_find.hpp"
#include "tilewave/graph/lowering/components/tile_pieces.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

using std::int32_t;

constexpr const char* too_many = "label: there are more components than int32 can number";

class PiecesStep final : public Step {
 public:
  PiecesStep(const Site& where, Connectivity connectivity)
      : Step(where),
        connectivity_(connectivity),
        run_series_(run.queue.new_series(grid.count())),
        face_series_(run.queue.new_series(grid.count())),
        tiles_(grid.count()) {}

  void finish() override {
    run.queue.barrier();
    std::vector<PieceGroup> groups = run.ranks().concatenate(std::exchange(groups_, {}));
    const std::vector<Contact> contacts = run.ranks().concatenate(std::exchange(contacts_, {}));
    run.queue.together([&] { number(groups, contacts); });
  }

  /// Null if the tile is empty. The step lets go of them.
  DatumPtr take_runs(Index tile) { return std::move(tiles_[tile].runs); }

  std::vector<int32_t> labels_of_pieces(Index tile) const {
    std::vector<int32_t> labels;
    for (const int32_t group : tiles_[tile].groups) {
      for (int32_t piece = 0; piece < pieces_[group]; ++piece)
        labels.push_back(labels_[group] + piece);
    }
    return labels;
  }

 private:
  struct Tile {
    DatumPtr runs;
    DatumPtr faces;  ///< Until all its neighbours have been compared with it.
    Index seen_around = 0;
    std::vector<int32_t> groups;  ///< Their places among those of all tiles.
  };
  struct Contact {
    std::array<int32_t, 2> tiles;
    std::array<int32_t, 2> groups;
  };

  Faces faces_of(Index tile) const { return {grid.box(tile), grid.image_size()}; }

  void submit(Index tile, const std::vector<Window>& windows) override {
    const std::vector<Index> around = grid.tiles_under(grid.box(tile).grown({1, 1, 1}));
    if (const auto value = windows[0].constant(); !value || !value->is_zero()) {
      submit_pieces(tile, windows[0]);
      submit_contacts(tile, around);
    }
    for (const Index other : around) {
      const Box cells = grid.cells_under(grid.box(other).grown({1, 1, 1}));
      if (++tiles_[other].seen_around == cells.size().pixels()) tiles_[other].faces = nullptr;
    }
  }

  void submit_pieces(Index tile, const Window& mask) {
    Task task = task_for(tile, "find pieces");
    Tile& own = tiles_[tile];
    own.runs = run_series_.make(tile, task.rank);
    own.faces = face_series_.make(tile, task.rank, faces_of(tile).bytes());
    task.body = [this, tile, input = TaskWindow(task, mask), runs = task.write(own.runs),
                 faces = task.write(own.faces)](TaskContext& context) {
      const TilePieces pieces(input.view(context), grid.image_size(), connectivity_,
                              context.scratch());
      context.store(runs, pieces.runs);
      faces_of(tile).paint(pieces, context.bytes(faces).data());
      const std::lock_guard lock(mutex_);
      for (const PieceGroup& group : pieces.groups)
        groups_.push_back({group.first, static_cast<int32_t>(tile), group.pieces});
    };
    run.queue.submit(std::move(task));
  }

  /// With each neighbour that came before it.
  void submit_contacts(Index tile, const std::vector<Index>& around) {
    for (const Index other : around) {
      if (other == tile || !tiles_[other].faces) continue;
      Task task = task_for(tile, "compare faces");
      const Box near = intersection(grid.box(tile), grid.box(other).grown({1, 1, 1}));
      task.estimate.nanoseconds = 10 * static_cast<double>(near.size().pixels());
      task.body = [this, tile, other, own = task.read(tiles_[tile].faces),
                   theirs = task.read(tiles_[other].faces)](TaskContext& context) {
        const auto pairs = touching_groups(
            faces_of(tile).towards(grid.box(other), context.bytes(own).data()),
            faces_of(other).towards(grid.box(tile), context.bytes(theirs).data()), connectivity_);
        const std::lock_guard lock(mutex_);
        for (const auto& [first, second] : pairs)
          contacts_.push_back(
              {{static_cast<int32_t>(tile), static_cast<int32_t>(other)}, {first, second}});
      };
      run.queue.submit(std::move(task));
    }
  }

  void number(std::vector<PieceGroup>& groups, const std::vector<Contact>& contacts) {
    if (groups.size() > INT32_MAX) throw Error(too_many);
    std::sort(groups.begin(), groups.end(),
              [](const PieceGroup& a, const PieceGroup& b) { return a.first < b.first; });
    for (const PieceGroup& group : groups) {
      tiles_[group.tile].groups.push_back(static_cast<int32_t>(pieces_.size()));
      pieces_.push_back(group.pieces);
    }
    labels_.resize(groups.size());
    UnionFind sets(labels_);
    for (const auto& [tiles, own] : contacts)
      sets.unite(tiles_[tiles[0]].groups[own[0]], tiles_[tiles[1]].groups[own[1]]);
    // Each parent comes before its child, and so has its label by then.
    Index count = 0;
    for (int32_t group = 0; group < std::ssize(labels_); ++group) {
      const bool is_first = labels_[group] == group;
      if (is_first) count += pieces_[group];
      if (count > INT32_MAX) throw Error(too_many);
      labels_[group] =
          is_first ? static_cast<int32_t>(count) - pieces_[group] + 1 : labels_[labels_[group]];
    }
  }

  Connectivity connectivity_;
  DatumSeries run_series_;
  DatumSeries face_series_;
  std::vector<Tile> tiles_;
  std::mutex mutex_;
  std::vector<PieceGroup> groups_;  ///< Those that this rank has found,
  std::vector<Contact> contacts_;   ///< and the same.
  std::vector<int32_t> pieces_;     ///< Of each group of the volume,
  std::vector<int32_t> labels_;     ///< and that of its first.
};

/// Each run is written in whole vectors, and what went beyond its end is cleared again.
void paint_runs(std::span<const PieceRun> runs, std::span<const int32_t> labels,
                const View& output) {
  constexpr Index stretch = 16;
  const Point corner = output.box.begin;
  auto next = runs.begin();
  for_each_row(output, [&](Index y, Index z) {
    auto* row = output.row<int32_t>(y, z);
    std::fill_n(row, output.width(), 0);
    for (; next != runs.end() && next->z == corner.z + z && next->run.y == corner.y + y; ++next) {
      const int32_t label = labels[next->piece];
      int32_t* end = row + (next->run.end - corner.x);
      if (next->run.end + stretch > output.box.end.x) {
        std::fill(end - next->run.length(), end, label);
        continue;
      }
      for (int32_t* first = end - next->run.length(); first < end; first += stretch)
        std::fill_n(first, stretch, label);
      std::fill_n(end, stretch, 0);
    }
  });
}

class PaintStep final : public Step {
 public:
  PaintStep(const Site& where, PiecesStep& pieces) : Step(where), pieces_(pieces) {
    supplies(site.output);
  }

  void finish() override {
    for (Index tile = 0; tile < grid.count(); ++tile) pieces_.take_runs(tile);
  }

 private:
  void submit(Index tile, const std::vector<Window>& /*windows*/) override {
    const DatumPtr runs = pieces_.take_runs(tile);
    if (!runs) return site.output->put(tile, {nullptr, Pixel(site.output->format, 0)});
    Task task = task_for(tile, "paint");
    submit_pixels(task, *site.output, tile,
                  [this, tile, input = task.read(runs)](TaskContext& context, const View& output) {
                    paint_runs(SectionReader(context.bytes(input)).next<PieceRun>(),
                               pieces_.labels_of_pieces(tile), output);
                  });
  }

  PiecesStep& pieces_;
};

}  // namespace

void lower(const Site& site, const LabelPieces& label, Schedule& schedule) {
  auto& pieces = schedule.add<PiecesStep>(site, label.connectivity);
  schedule.add<PaintStep>(site.in_phase(site.phase + 1).reading({}), pieces);
}

}  // namespace tilewave::detail
