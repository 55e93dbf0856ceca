#include "tilewave/graph/execution/port.hpp"

namespace tilewave::detail {
namespace {

bool comes_whole(const Need& need, Index tile) {
  return need.own_tile == Need::whole_tiles || need.own_tile == tile;
}

}  // namespace

Port::Port(RunContext& run, NodeKind node_kind, const TileGrid& tile_grid, PixelFormat pixel_format)
    : kind(node_kind),
      grid(tile_grid),
      format(pixel_format),
      run_(run),
      tiles_(run.queue.new_series(tile_grid.count())) {}

Port::Slot& Port::slot_of(Index tile) {
  if (slots_.empty()) slots_.resize(grid.count());
  return slots_[tile];
}

DatumPtr Port::new_datum(Index tile, int owner) const {
  return tiles_.make(tile, owner, format.bytes(grid.box(tile).size()));
}

std::pair<TaskTile, TileValue> Port::write(Task& task, Index tile) {
  if (destination) {
    written_ = *destination;
    return {{Output{}, destination->part(grid.box(tile))}, {.lent = &written_}};
  }
  const DatumPtr datum = new_datum(tile, task.rank);
  return {{task.write(datum), {nullptr, grid.box(tile), format}}, {datum}};
}

void Port::put(Index tile, TileValue value) {
  Slot& slot = slot_of(tile);
  slot.is_made = true;
  slot.is_stored = value.datum != nullptr;
  slot.value = std::move(value);
  update(tile);
}

void Port::begin_phase(int phase) {
  is_kept_ = phase < last_phase_;
  if (phase > last_phase_) slots_ = std::vector<Slot>();
  frame_width_ = {};
  wanted_parts_.clear();
  frames_ = run_.queue.new_series(grid.count());
}

void Port::announce(const Need& need) {
  grid.visit_under(need.box, [&](Index tile) {
    ++(comes_whole(need, tile) ? slot_of(tile).uses : slot_of(tile).frame_uses);
    if (run_.resumes() && kind == NodeKind::image)
      wanted_parts_[tile] = hull(wanted_parts_[tile], intersection(need.box, grid.box(tile)));
  });
  if (need.own_tile == Need::whole_tiles) return;
  const Box own = grid.box(need.own_tile);
  const Box box = intersection(need.box, grid.bounds());
  frame_width_ = max_per_axis(frame_width_, max_per_axis(own.begin - box.begin, box.end - own.end));
}

bool Port::is_wanted(Index tile) const {
  return is_kept_ || (!slots_.empty() && (slots_[tile].uses > 0 || slots_[tile].frame_uses > 0));
}

Box Port::wanted_part(Index tile) const {
  const Box whole = grid.box(tile);
  if (is_kept_) return whole;
  if (!wanted_parts_.contains(tile)) return {};
  Box part = wanted_parts_.at(tile);
  part.begin.x -= (part.begin.x - whole.begin.x) % word_bits;
  part.end.x = std::min(whole.end.x, part.begin.x + round_up(part.width(), word_bits));
  return part;
}

void Port::drop_unwanted() {
  for (Index tile = 0; tile < std::ssize(slots_); ++tile) {
    if (!is_wanted(tile)) slots_[tile].value.datum.reset();
  }
}

Window Port::take(const Need& need) {
  Window window{intersection(need.box, grid.bounds()), format};
  if (need.own_tile != Need::whole_tiles && window.box != grid.box(need.own_tile)) {
    constexpr int pieces_around_a_flat_tile = 21;
    window.pieces.reserve(pieces_around_a_flat_tile);
  }
  grid.visit_under(need.box, [&](Index tile) {
    Slot& slot = slot_of(tile);
    if (!slot.is_made) make(tile);
    update(tile);
    if (slot.is_stored && !comes_whole(need, tile)) {
      Frame(grid.box(tile), frame_width_, format).add_to(window, slot.frame);
    } else {
      ensure(slot.is_made && slot.is_stored == bool(slot.value.datum), "a tile is missing");
      window.pieces.push_back({grid.box(tile), slot.value});
    }
    --(comes_whole(need, tile) ? slot.uses : slot.frame_uses);
    update(tile);
  });
  return window;
}

void Port::update(Index tile) {
  Slot& slot = slot_of(tile);
  if (slot.frame_uses > 0 && slot.is_stored && !slot.frame) make_frame(tile);
  if (slot.frame_uses == 0) slot.frame.reset();
  if (slot.uses == 0 && !is_kept_) slot.value.datum.reset();
}

void Port::make_frame(Index tile) {
  Slot& slot = slot_of(tile);
  const Box box = grid.box(tile);
  if (box.grown(Point{} - frame_width_).empty()) {
    slot.frame = slot.value.datum;  // Such a frame is laid out just as the tile.
    return;
  }
  const Frame frame(box, frame_width_, format);
  Task task("pack edges", slot.value.datum->owner());
  task.has_cuda = true;
  task.variant = ", " + to_string(format);
  task.where = {box.begin, grid.image_size()};
  task.estimate.nanoseconds =
      static_cast<double>(frame.bytes()) + 20 * static_cast<double>(box.height());
  slot.frame = frames_.make(tile, task.rank, frame.bytes());
  task.body = [frame, pixels = TaskWindow(task, {box, format, {{box, slot.value}}}),
               packed = task.write(slot.frame)](TaskContext& context) {
    frame.pack(pixels.view(context), context.bytes(packed).data(), context.processor());
  };
  run_.queue.submit(std::move(task));
}

}  // namespace tilewave::detail
