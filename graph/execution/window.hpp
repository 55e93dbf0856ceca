#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/container/static_vector.hpp>
#include <optional>

#include "tilewave/core/runtime/task.hpp"

namespace tilewave::detail {

/// What stands for one tile. Unless it is stored or lent, it is constant, or has no objects.
struct TileValue {
  DatumPtr datum;
  Pixel constant;
  /// The whole image, where the tile lies in the caller's memory, of which StarPU knows nothing.
  const ConstView* lent = nullptr;
};

/// A box of pixels, packed at some offset in a datum, or constant.
struct Piece {
  Box box;
  TileValue value;
  Index offset = 0;
};

/// A region of an image, as the pieces that cover it.
struct Window {
  Box box;
  PixelFormat format;
  boost::container::small_vector<Piece, 1> pieces;

  std::optional<Pixel> constant() const;
  /// For a window that is one tile.
  const TileValue& tile() const { return pieces.front().value; }
};

/// A window that a task has asked for. It holds no datum, so the task's body can keep it.
/// Its views lie in the memory of the task's processor.
class TaskWindow {
 public:
  TaskWindow(Task& task, const Window& window);

  /// In place if one piece holds it all, else put together in scratch memory.
  ConstView view(TaskContext& context) const { return view(context, box_); }
  /// The same for another box. Its pixels outside the window are arbitrary.
  ConstView view(TaskContext& context, const Box& room) const;
  void copy_to(TaskContext& context, const View& target) const;
  /// For a binary window in main memory: whether no pixel is set.
  bool is_clear(TaskContext& context) const;
  /// Each piece by itself.
  std::vector<ConstView> pieces(TaskContext& context) const;

 private:
  struct Part {
    Box box;
    Input input;
    Index offset;
    Pixel constant;
    const ConstView* lent;

    bool is_constant() const { return input == Input::none && lent == nullptr; }
  };
  ConstView stored(TaskContext& context, const Part& part) const;

  Box box_;
  PixelFormat format_;
  boost::container::small_vector<Part, 1> parts_;
};

std::vector<TaskWindow> read_windows(Task& task, std::span<const Window> windows);
std::vector<ConstView> views_of(const std::vector<TaskWindow>& windows, TaskContext& context);

/// The edges of a tile, packed one after the other, so that neighbours need not fetch all of it.
class Frame {
 public:
  Frame(const Box& tile, Point width, PixelFormat format);

  Index bytes() const { return bytes_; }
  /// Adds the strips that meet the window, for a frame that starts at `offset` in its datum.
  void add_to(Window& window, const DatumPtr& datum, Index offset = 0) const;
  void pack(const ConstView& tile, std::byte* bytes, const Processor& processor) const;

 private:
  struct Strip {
    Box box;
    Index offset;
  };

  boost::container::static_vector<Strip, 6> strips_;
  PixelFormat format_;
  Index bytes_ = 0;
};

}  // namespace tilewave::detail
