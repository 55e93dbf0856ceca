#include "tilewave/graph/execution/window.hpp"

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {

std::optional<Pixel> Window::constant() const {
  for (const Piece& piece : pieces) {
    const auto& [datum, constant, lent] = piece.value;
    if (datum || lent != nullptr || constant != tile().constant) return std::nullopt;
  }
  return tile().constant;
}

TaskWindow::TaskWindow(Task& task, const Window& window)
    : box_(window.box), format_(window.format) {
  const auto is_lent_alike = [&window](const Piece& piece) {
    return piece.value.lent != nullptr && piece.value.lent == window.tile().lent;
  };
  if (!window.pieces.empty() &&
      std::all_of(window.pieces.begin(), window.pieces.end(), is_lent_alike)) {
    parts_.push_back({box_, Input::none, 0, {}, window.tile().lent});
    return;
  }
  parts_.reserve(window.pieces.size());
  for (const auto& [box, value, offset] : window.pieces)
    parts_.push_back({box, task.read(value.datum), offset, value.constant, value.lent});
}

ConstView TaskWindow::stored(TaskContext& context, const Part& part) const {
  if (part.lent != nullptr) return part.lent->part(part.box);
  return ConstView::packed(context.bytes(part.input).data() + part.offset, part.box, format_);
}

ConstView TaskWindow::view(TaskContext& context, const Box& room) const {
  const Part& first = parts_.front();
  const bool is_aligned =
      !format_.is_binary() || (room.begin.x - first.box.begin.x) % word_bits == 0;
  if (!first.is_constant() && first.box.contains(room) && is_aligned) {
    return stored(context, first).part(room);
  }
  const View whole = context.processor().image(room, format_);
  copy_to(context, whole);
  return whole;
}

void TaskWindow::copy_to(TaskContext& context, const View& target) const {
  std::vector<PixelCopy> copies;
  for (const Part& part : parts_) {
    if (part.is_constant()) {
      const Box box = intersection(part.box, box_);
      context.processor().fill(target, {&box, 1}, part.constant);
    } else {
      copies.push_back({stored(context, part), target, box_});
    }
  }
  context.processor().copy(copies);
}

bool TaskWindow::is_clear(TaskContext& context) const {
  return std::all_of(parts_.begin(), parts_.end(), [&](const Part& part) {
    if (part.is_constant()) return part.constant.is_zero();
    const ConstView pixels = stored(context, part);
    const Box seen = intersection(part.box, box_).moved(Point{} - part.box.begin);
    for (Index z = seen.begin.z; z < seen.end.z; ++z) {
      for (Index y = seen.begin.y; y < seen.end.y; ++y) {
        if (bits::any(pixels.row<Word>(y, z), seen.begin.x, seen.end.x)) return false;
      }
    }
    return true;
  });
}

std::vector<ConstView> TaskWindow::pieces(TaskContext& context) const {
  std::vector<ConstView> views;
  for (const Part& part : parts_) {
    if (!part.is_constant()) {
      views.push_back(stored(context, part));
      continue;
    }
    const View filled = context.processor().image(intersection(part.box, box_), format_);
    context.processor().fill(filled, part.constant);
    views.push_back(filled);
  }
  return views;
}

std::vector<TaskWindow> read_windows(Task& task, std::span<const Window> windows) {
  std::vector<TaskWindow> read;
  read.reserve(windows.size());
  for (const Window& window : windows) read.emplace_back(task, window);
  return read;
}

std::vector<ConstView> views_of(const std::vector<TaskWindow>& windows, TaskContext& context) {
  std::vector<ConstView> views;
  views.reserve(windows.size());
  for (const TaskWindow& window : windows) views.push_back(window.view(context));
  return views;
}

Frame::Frame(const Box& tile, Point width, PixelFormat format) : format_(format) {
  visit_difference(tile, tile.grown(Point{} - width), [&](const Box& strip) {
    strips_.push_back({strip, bytes_});
    bytes_ += round_up(format.bytes(strip.size()), sizeof(Word));
  });
}

void Frame::add_to(Window& window, const DatumPtr& datum, Index offset) const {
  for (const Strip& strip : strips_) {
    if (intersection(strip.box, window.box).empty()) continue;
    window.pieces.push_back({strip.box, {datum}, offset + strip.offset});
  }
}

void Frame::pack(const ConstView& tile, std::byte* bytes, const Processor& processor) const {
  std::vector<PixelCopy> copies;
  for (const Strip& strip : strips_) {
    copies.push_back({tile, View::packed(bytes + strip.offset, strip.box, format_), strip.box});
  }
  processor.copy(copies);
}

}  // namespace tilewave::detail
