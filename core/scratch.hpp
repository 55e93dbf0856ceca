#pragma once

#include <span>
#include <vector>

#include "tilewave/core/pixels/view.hpp"

namespace tilewave {

/// A kernel's working memory. Each worker keeps its own from task to task, which saves the page
/// faults of fresh allocations. The contents start out arbitrary.
class Scratch {
 public:
  /// Gives back, when it ends, all that was taken since it began.
  class Scope {
   public:
    explicit Scope(Scratch& scratch) : scratch_(scratch), mark_(scratch.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { scratch_.used_ = mark_; }

   private:
    Scratch& scratch_;
    std::size_t mark_;
  };

  template <class T>
  std::span<T> array(Index count) {
    return {reinterpret_cast<T*>(take(count * sizeof(T))), static_cast<std::size_t>(count)};
  }

  template <class T>
  std::span<T> filled(Index count, T value) {
    const std::span<T> values = array<T>(count);
    std::fill(values.begin(), values.end(), value);
    return values;
  }

  View image(const Box& box, PixelFormat format) {
    return View::packed(take(format.bytes(box.size())), box, format);
  }

 private:
  std::byte* take(std::size_t bytes);

  std::vector<std::vector<std::byte>> blocks_;
  std::size_t used_ = 0;
};

}  // namespace tilewave
