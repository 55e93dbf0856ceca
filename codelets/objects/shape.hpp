#pragma once

#include <array>

#include "tilewave/core/bits.hpp"
#include "tilewave/core/image_info.hpp"
#include "tilewave/core/object.hpp"
#include "tilewave/core/view.hpp"

/// Exact sums over an object's runs, for the CPU and the GPU, and the features that follow.
namespace tilewave::detail {

/// Coordinates count from the object's first pixel.
struct ShapeSums {
  __extension__ using Wide = __int128;

  TILEWAVE_HOST_DEVICE void add(Object object, std::size_t index) {
    const Run& run = object[index];
    const Index x = run.begin - object[0].begin;
    const Index y = run.y - object[0].y;
    const Index length = run.length();
    const Index steps = length * (length - 1) / 2;
    const Wide along = length * x + steps;
    area += length;
    sum_x += along;
    sum_y += Wide{length} * y;
    three_sum_xx += 3 * (along + steps) * x + Wide{steps} * (2 * length - 1);
    sum_yy += Wide{length} * y * y;
    sum_xy += along * y;
    for (Index first = run.begin; first < run.end; first += window) {
      add_border(rows_around(object, index, first - 2), std::min<Index>(run.end - first, +window));
    }
  }

  TILEWAVE_HOST_DEVICE friend ShapeSums operator+(const ShapeSums& a, const ShapeSums& b) {
    return {a.sum_x + b.sum_x,       a.sum_y + b.sum_y,     a.three_sum_xx + b.three_sum_xx,
            a.sum_yy + b.sum_yy,     a.sum_xy + b.sum_xy,   a.area + b.area,
            a.straight + b.straight, a.slanted + b.slanted, a.bent + b.bent};
  }

  Wide sum_x, sum_y, three_sum_xx, sum_yy, sum_xy;
  Index area;
  /// The pixels on the border, by the course that it takes through them.
  Index straight, slanted, bent;

 private:
  /// A word holds this many pixels with two more on each side.
  static constexpr Index window = word_bits - 4;

  /// The object's pixels from `x` on, in a run's row and in two above and below.
  TILEWAVE_HOST_DEVICE static std::array<Word, 5> rows_around(Object object, std::size_t index,
                                                              Index x) {
    const Index top = object[index].y - 2;
    // Most objects have a run or two in a row, and need no search.
    std::size_t next = index < 4 ? 0 : index - 4;
    if (next > 0 && object[next].y >= top) next = first_run_from(object, x, top);
    std::array<Word, 5> rows{};
    for (int skipped = 0; next < object.size() && object[next].y < top + 5; ++next) {
      const Run& run = object[next];
      const Index begin = std::max<Index>(run.begin - x, 0);
      const Index end = std::min<Index>(run.end - x, +word_bits);
      if (run.y < top) continue;
      if (begin < end) {
        rows[run.y - top] |= bits::lowest(end - begin) << begin;
      } else if (++skipped > 8) {
        next = first_run_from(object, x, run.y + (run.begin > x ? 1 : 0)) - 1;
      }
    }
    return rows;
  }

  /// Each pixel on the border counts by how many others lie beside it and at its corners (Benkrid
  /// and Crookes, as scikit-image has it).
  TILEWAVE_HOST_DEVICE void add_border(const std::array<Word, 5>& rows, Index count) {
    const auto border_of = [](Word above, Word row, Word below) {
      return row & ~(above & below & row << 1 & row >> 1);
    };
    const Word above = border_of(rows[0], rows[1], rows[2]);
    const Word here = border_of(rows[1], rows[2], rows[3]);
    const Word below = border_of(rows[2], rows[3], rows[4]);
    for (Word left = here & bits::lowest(count) << 2; left != 0; left &= left - 1) {
      const int before = bits::first_one(left) - 1;
      const auto at = [before](Word row, int step) {
        return static_cast<int>(row >> (before + step) & 1);
      };
      const int sides = at(here, 0) + at(here, 2) + at(above, 1) + at(below, 1);
      const int corners = at(above, 0) + at(above, 2) + at(below, 0) + at(below, 2);
      // Bit 5 * sides + corners of each number says whether the pixel is of that kind.
      const int kind = 5 * sides + corners;
      straight += 0b00111'00111'00000'00000 >> kind & 1;
      slanted += 0b01000'00100 >> kind & 1;
      bent += 0b00110'00000 >> kind & 1;
    }
  }
};

/// Sums of integers are exact. Those of floats depend on the order, which is that of the pixels.
template <class T>
using SampleSum = std::conditional_t<std::is_integral_v<T>, Index, double>;

template <class T>
TILEWAVE_HOST_DEVICE SampleSum<T> sum_of_channel(std::span<const Run> runs, const ConstView& image,
                                                 int channel) {
  SampleSum<T> sum = 0;
  for (const Run& run : runs) {
    const T* row = image.row<T>(run.y - image.box.begin.y) + channel;
    for (Index x = run.begin; x < run.end; ++x)
      sum += row[(x - image.box.begin.x) * image.format.channels];
  }
  return sum;
}

/// Writes the table's columns that come before the intensities.
void describe_shape(const ImageInfo& image, Object object, const ShapeSums& sums,
                    std::span<double> row);

}  // namespace tilewave::detail
