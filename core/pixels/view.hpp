#pragma once

#include <concepts>
#include <optional>

#include "tilewave/core/pixels/pixel.hpp"

namespace tilewave {

/// Pixels that someone else owns, and where they lie in their image. In a binary row, the bits
/// past the width mean nothing: a kernel may set them, and must not rely on them.
template <class Byte>
struct BasicView {
  Byte* data = nullptr;
  Box box;
  PixelFormat format;
  Index row_stride = 0;  ///< In bytes.
  Index plane_stride = 0;

  /// Rows follow each other without gaps.
  static BasicView packed(Byte* bytes, const Box& where, PixelFormat pixel_format) {
    const Index stride = pixel_format.row_bytes(where.width());
    return {bytes, where, pixel_format, stride, stride * where.height()};
  }

  constexpr Index width() const { return box.width(); }
  constexpr Index height() const { return box.height(); }
  constexpr Index depth() const { return box.depth(); }

  /// `y` and `z` count from the view's own corner. Binary rows are rows of `Word`.
  template <class T>
  TILEWAVE_HOST_DEVICE auto* row(Index y, Index z = 0) const {
    using Sample = std::conditional_t<std::is_const_v<Byte>, const T, T>;
    return reinterpret_cast<Sample*>(data + y * row_stride + z * plane_stride);
  }

  /// `where` is in image coordinates. A binary part must begin at a word.
  BasicView part(const Box& where) const {
    const Point offset = where.begin - box.begin;
    detail::ensure(!format.is_binary() || offset.x % word_bits == 0, "a view splits a word");
    const Index bytes = format.is_binary() ? offset.x / 8 : format.row_bytes(offset.x);
    return {row<std::byte>(offset.y, offset.z) + bytes, where, format, row_stride, plane_stride};
  }

  /// The same pixels, taken to lie elsewhere.
  BasicView placed_at(Point corner) const {
    return {data, Box::at(corner, box.size()), format, row_stride, plane_stride};
  }

  template <std::same_as<const Byte> Const>
  // NOLINTNEXTLINE(google-explicit-constructor): converts as a pointer does.
  operator BasicView<Const>() const {
    return {data, box, format, row_stride, plane_stride};
  }
};

using View = BasicView<std::byte>;
using ConstView = BasicView<const std::byte>;

/// A copy of the pixels that both views hold within a box.
struct PixelCopy {
  ConstView from;
  View to;
  Box within;
};

/// Calls `function(y, z)` for each row.
template <class Byte, class Function>
void for_each_row(const BasicView<Byte>& view, Function&& function) {
  for (Index z = 0; z < view.depth(); ++z) {
    for (Index y = 0; y < view.height(); ++y) function(y, z);
  }
}

/// Copies the pixels that both views hold, or those of them that lie in `within`.
void copy_pixels(const ConstView& from, const View& to);
void copy_pixels(const ConstView& from, const View& to, const Box& within);

/// Sets the pixels of the view that lie in `within`.
void fill_pixels(const View& view, const Box& within, const Pixel& value);

namespace detail {
/// Throws a `UsageError` unless a user's view is one that could hold an image.
void check_view(const ConstView& view);
}  // namespace detail

/// `where` is in image coordinates.
Pixel pixel_at(const ConstView& view, Point where);

/// The value of all pixels, if they are alike.
std::optional<Pixel> uniform_value(const ConstView& view);

}  // namespace tilewave
