#pragma once

#include "tilewave/graph/execution/run_context.hpp"
#include "tilewave/graph/execution/window.hpp"

namespace tilewave::detail {

class Port;

/// A region that a step needs for one of its tiles.
struct Need {
  static constexpr Index whole_tiles = -1;

  Port* port;
  Box box;
  /// The tile around which the box lies. The others then come as frames.
  Index own_tile = whole_tiles;
};

/// A tile of pixels that a task has undertaken to write.
class TaskTile {
 public:
  TaskTile(Output output, const View& place) : output_(output), place_(place) {}

  View view(TaskContext& context) const {
    if (place_.data != nullptr) return place_;
    return View::packed(context.bytes(output_).data(), place_.box, place_.format);
  }

 private:
  Output output_;
  View place_;
};

/// The result of one node, tile by tile. It has a tile made when it is first taken, and lets go of
/// it after the last use that was announced.
class Port {
 public:
  Port(RunContext& run, NodeKind node_kind, const TileGrid& tile_grid, PixelFormat pixel_format);

  /// A datum for one of its tiles: pixels by default.
  DatumPtr new_datum(Index tile, int owner) const;
  DatumPtr new_variable_datum(Index tile, int owner) const { return tiles_.make(tile, owner); }
  /// Makes a tile an output of the task. Its value is to be `put` once the task is submitted.
  std::pair<TaskTile, TileValue> write(Task& task, Index tile);
  void put(Index tile, TileValue value);
  bool is_at_destination(const TileValue& value) const { return value.lent == &written_; }

  /// Until the last phase that reads the port has announced its uses, every tile is kept.
  void keep_until(int phase) { last_phase_ = std::max(last_phase_, phase); }
  void begin_phase(int phase);
  void announce(const Need& need);
  void drop_unwanted();
  bool is_kept() const { return is_kept_; }
  bool is_wanted(Index tile) const;
  /// In a run that resumes: the box around all that is needed of a tile, in whole words of a mask.
  Box wanted_part(Index tile) const;
  /// Null unless the tile is stored.
  DatumPtr datum_of(Index tile) { return slot_of(tile).value.datum; }
  bool outlives_a_phase() const { return last_phase_ > ready; }

  Window take(const Need& need);

  const NodeKind kind;
  const TileGrid grid;
  const PixelFormat format;
  std::string maker;               ///< The name of its node's operation.
  const Read* source = nullptr;    ///< If that reads a file.
  int ready = 0;                   ///< The first phase that can use it.
  std::array<char, 32> lineage{};  ///< For the journal: a hash of the nodes that lead to it.
  /// Calls `put` for that tile. Not needed where all tiles are put before their first use.
  std::function<void(Index)> make;
  /// For objects: the box around those that each tile owns, which are those that start in it.
  std::vector<Box> reach;
  Columns columns;  ///< For a table.
  /// For a statistic.
  std::vector<double> numbers;
  int readers = 0;  ///< Steps that take its tiles.
  /// Where its only reader wants the image, so that its tiles can be made right there.
  std::optional<View> destination;

 private:
  struct Slot {
    TileValue value;
    DatumPtr frame;
    int uses = 0;
    int frame_uses = 0;
    bool is_made = false;
    bool is_stored = false;
  };

  Slot& slot_of(Index tile);
  void make_frame(Index tile);
  void update(Index tile);

  RunContext& run_;
  DatumSeries tiles_;
  DatumSeries frames_;
  /// Only from its first use to its last phase, since an iteration may have thousands of ports.
  std::vector<Slot> slots_;
  std::map<Index, Box> wanted_parts_;
  Point frame_width_;
  ConstView written_;  ///< What is lent of the destination.
  int last_phase_ = -1;
  bool is_kept_ = false;
};

}  // namespace tilewave::detail
