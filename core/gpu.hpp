#pragma once

#include <span>

#include "tilewave/core/pixels/view.hpp"

struct CUstream_st;  // NOLINT(readability-identifier-naming): what a cudaStream_t points to.

namespace tilewave {

/// What a CUDA kernel's launcher works with. All of it happens in the order of `stream()`, and
/// only `download` waits. The spans and views that it gives lie in the GPU's memory.
class Gpu {
 public:
  /// Gives back, when it ends, all scratch memory that was taken since it began. Kernels that are
  /// already launched can still use theirs.
  class Scope {
   public:
    explicit Scope(Gpu& gpu) : gpu_(gpu), mark_(gpu.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { gpu_.used_ = mark_; }

   private:
    Gpu& gpu_;
    Index mark_;
  };

  virtual CUstream_st* stream() const = 0;
  virtual int multiprocessors() const = 0;

  /// Scratch memory, with arbitrary contents.
  template <class T>
  std::span<T> array(Index count) {
    return {reinterpret_cast<T*>(take(count * sizeof(T))), static_cast<std::size_t>(count)};
  }

  /// Each of its rows begins at a multiple of 16 bytes.
  View image(const Box& box, PixelFormat format) {
    const Index stride = round_up(format.row_bytes(box.width()), 16);
    return {take(stride * box.height() * box.depth()), box, format, stride, stride * box.height()};
  }

  template <class T>
  std::span<T> cleared(std::span<T> values) {
    clear(std::as_writable_bytes(values));
    return values;
  }

  /// A copy in scratch memory. The caller's values can change at once.
  template <class T>
  std::span<T> upload(std::span<const T> values) {
    const std::span<T> copy = array<T>(std::ssize(values));
    to_device(std::as_bytes(values), std::as_writable_bytes(copy).data());
    return copy;
  }

  /// Fills `values`, once all earlier work of this stream is done.
  template <class T>
  void download(const T* from, std::span<T> values) {
    to_host(reinterpret_cast<const std::byte*>(from), std::as_writable_bytes(values));
  }

  /// The copies, or the boxes, must not overlap where they write.
  virtual void copy_pixels(std::span<const PixelCopy> copies) = 0;
  virtual void fill_pixels(const View& view, std::span<const Box> boxes, const Pixel& value) = 0;

 protected:
  ~Gpu() = default;

  /// Raises `used_`.
  virtual std::byte* take(Index bytes) = 0;
  virtual void clear(std::span<std::byte> bytes) = 0;
  virtual void to_device(std::span<const std::byte> from, std::byte* to) = 0;
  virtual void to_host(const std::byte* from, std::span<std::byte> to) = 0;

  Index used_ = 0;
};

}  // namespace tilewave
