#pragma once

#include <array>

#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/core/pixels/image_info.hpp"
#include "tilewave/core/pixels/view.hpp"

/// Exact sums over an object's runs, for the CPU and the GPU, and the features that follow.
namespace tilewave::detail {

/// Coordinates count from the object's first pixel.
struct ShapeSums {
  __extension__ using Wide = __int128;

  TILEWAVE_HOST_DEVICE void add(Object object, std::size_t index) {
    const Run& run = object[index];
    add_moments(run, object[0]);
    for (Index first = run.begin; first < run.end; first += window) {
      add_border(rows_around(object, index, first - 2).data(),
                 bits::lowest(std::min<Index>(run.end - first, +window)) << 2);
    }
  }

  /// An object as small as a nucleus is drawn once, with a word for each row.
  void add_all(Object object) {
    const Box box = box_of(object);
    if (box.width() > window || box.height() > window) {
      for (std::size_t index = 0; index < object.size(); ++index) add(object, index);
      return;
    }
    std::array<Word, window + 4> rows{};
    for (const Run& run : object) {
      add_moments(run, object[0]);
      rows[run.y - box.begin.y + 2] |= bits::lowest(run.length()) << (run.begin - box.begin.x);
    }
    for (Index y = 0; y < box.height(); ++y) add_border(&rows[y], ~Word{0});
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

  TILEWAVE_HOST_DEVICE void add_moments(const Run& run, const Run& origin) {
    const Index x = run.begin - origin.begin;
    const Index y = run.y - origin.y;
    const Index length = run.length();
    const Index steps = length * (length - 1) / 2;
    const Wide along = length * x + steps;
    area += length;
    sum_x += along;
    sum_y += Wide{length} * y;
    three_sum_xx += 3 * (along + steps) * x + Wide{steps} * (2 * length - 1);
    sum_yy += Wide{length} * y * y;
    sum_xy += along * y;
  }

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

  /// For each bit, how many of four words have it.
  struct Tally {
    TILEWAVE_HOST_DEVICE Tally(Word a, Word b, Word c, Word d)
        : odd(a ^ b ^ c ^ d),
          two_or_three((a & b) ^ (c & d) ^ ((a ^ b) & (c ^ d))),
          none(~(a | b | c | d)) {}
    Word odd, two_or_three, none;
  };

  /// Each pixel on the border, in the middle of five rows, counts by how many others lie beside it
  /// and at its corners (Benkrid and Crookes, as scikit-image has it).
  TILEWAVE_HOST_DEVICE void add_border(const Word* rows, Word wanted) {
    const auto border_of = [](Word above, Word row, Word below) {
      return row & ~(above & below & row << 1 & row >> 1);
    };
    const Word above = border_of(rows[0], rows[1], rows[2]);
    const Word here = border_of(rows[1], rows[2], rows[3]);
    const Word below = border_of(rows[2], rows[3], rows[4]);
    const Tally sides(here << 1, here >> 1, above, below);
    const Tally corners(above << 1, above >> 1, below << 1, below >> 1);
    const Word one_side = sides.odd & ~sides.two_or_three;
    const Word one_corner = corners.odd & ~corners.two_or_three;
    const Word two_corners = corners.two_or_three & ~corners.odd;
    const Word three_corners = corners.two_or_three & corners.odd;
    const Word own = here & wanted;
    straight += bits::ones(own & sides.two_or_three & (corners.none | one_corner | two_corners));
    slanted += bits::ones(own & ((sides.none & two_corners) | (one_side & three_corners)));
    bent += bits::ones(own & one_side & (one_corner | two_corners));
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
