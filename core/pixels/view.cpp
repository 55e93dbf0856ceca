#include "tilewave/core/pixels/view.hpp"

#include <cstring>

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave {
namespace {

void copy_bits(const Word* from, Index from_x, Word* to, Index to_x, Index count) {
  if (from_x % word_bits == 0 && to_x % word_bits == 0) {
    const Index whole = count - count % word_bits;
    std::copy_n(from + from_x / word_bits, whole / word_bits, to + to_x / word_bits);
    from_x += whole;
    to_x += whole;
    count -= whole;
  }
  while (count > 0) {
    const Index shift = to_x % word_bits;
    const Index step = std::min(count, word_bits - shift);
    Word& word = to[to_x / word_bits];
    word = (word & ~(bits::lowest(step) << shift)) | (bits::extract(from, from_x, step) << shift);
    from_x += step;
    to_x += step;
    count -= step;
  }
}

/// Fills `total` bytes by doubling the first `filled`.
void repeat_bytes(std::byte* bytes, Index filled, Index total) {
  for (; filled < total; filled *= 2) {
    std::memcpy(bytes + filled, bytes, std::min(filled, total - filled));
  }
}

}  // namespace

void copy_pixels(const ConstView& from, const View& to) { copy_pixels(from, to, to.box); }

void copy_pixels(const ConstView& from, const View& to, const Box& within) {
  detail::ensure(from.format == to.format, "a copy changes the pixel format");
  const Box box = intersection(intersection(from.box, to.box), within);
  if (box.empty()) return;
  const Point source = box.begin - from.box.begin;
  const Point target = box.begin - to.box.begin;
  const Index pixel = from.format.pixel_bytes();
  for (Index z = 0; z < box.depth(); ++z) {
    for (Index y = 0; y < box.height(); ++y) {
      if (from.format.is_binary()) {
        copy_bits(from.row<Word>(source.y + y, source.z + z), source.x,
                  to.row<Word>(target.y + y, target.z + z), target.x, box.width());
      } else {
        std::memcpy(to.row<std::byte>(target.y + y, target.z + z) + target.x * pixel,
                    from.row<std::byte>(source.y + y, source.z + z) + source.x * pixel,
                    box.width() * pixel);
      }
    }
  }
}

void fill_pixels(const View& view, const Box& within, const Pixel& value) {
  const Box box = intersection(view.box, within).moved(Point{} - view.box.begin);
  if (box.empty()) return;
  const Index pixel = view.format.pixel_bytes();
  const bool is_one_byte =
      !view.format.is_binary() && std::equal(value.data() + 1, value.data() + pixel, value.data());
  const std::byte* first_row = nullptr;
  for (Index z = box.begin.z; z < box.end.z; ++z) {
    for (Index y = box.begin.y; y < box.end.y; ++y) {
      if (view.format.is_binary()) {
        bits::assign(view.row<Word>(y, z), box.begin.x, box.end.x, !value.is_zero());
        continue;
      }
      std::byte* row = view.row<std::byte>(y, z) + box.begin.x * pixel;
      if (is_one_byte) {
        std::fill_n(row, box.width() * pixel, *value.data());
      } else if (first_row != nullptr) {
        std::memcpy(row, first_row, box.width() * pixel);
      } else {
        std::memcpy(row, value.data(), pixel);
        repeat_bytes(row, pixel, box.width() * pixel);
        first_row = row;
      }
    }
  }
}

void detail::check_view(const ConstView& view) {
  if (view.box.empty() || view.data == nullptr || view.format.channels < 1)
    throw UsageError("an image must have at least one pixel");
  const Index row = view.format.row_bytes(view.width());
  if ((view.height() > 1 && std::abs(view.row_stride) < row) ||
      (view.depth() > 1 && std::abs(view.plane_stride) < row)) {
    throw UsageError("a view's rows or slices overlap; its strides are in bytes");
  }
}

Pixel pixel_at(const ConstView& view, Point where) {
  const Point at = where - view.box.begin;
  if (view.format.is_binary()) {
    return {binary_format, bits::test(view.row<Word>(at.y, at.z), at.x) ? 1.0 : 0.0};
  }
  const Index pixel = view.format.pixel_bytes();
  return {view.row<std::byte>(at.y, at.z) + at.x * pixel, pixel};
}

std::optional<Pixel> uniform_value(const ConstView& view) {
  const Pixel first = pixel_at(view, view.box.begin);
  const Index pixel = view.format.pixel_bytes();
  bool alike = true;
  for_each_row(view, [&](Index y, Index z) {
    if (view.format.is_binary()) {
      const Index expected = first.is_zero() ? 0 : view.width();
      alike = alike && bits::count(view.row<Word>(y, z), 0, view.width()) == expected;
    } else {
      const std::byte* row = view.row<std::byte>(y, z);
      alike = alike && std::memcmp(row, first.data(), pixel) == 0 &&
              std::memcmp(row, row + pixel, (view.width() - 1) * pixel) == 0;
    }
  });
  return alike ? std::optional(first) : std::nullopt;
}

}  // namespace tilewave
