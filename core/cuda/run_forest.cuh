#pragma once

#include "tilewave/core/cuda/numbering.cuh"
#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail::cuda {

/// The connected components of a binary tile, as a union-find forest of its runs, in scratch
/// memory. Runs count in raster order, and the root of a component is its first run. Kernels give a
/// thread to each word of the tile; coordinates count from its corner.
struct RunForest {
  /// The pixels of a word that have the value in question. None lies beyond the tile.
  __device__ Word word(Index column, Index y) const {
    if (column < 0 || column >= words.width || y < 0) return 0;
    const Index left = mask.width() - column * word_bits;
    return (mask.row<Word>(y)[column] ^ flip) & bits::lowest(left < word_bits ? left : word_bits);
  }

  /// Those of them that begin a run.
  __device__ Word starts(Index column, Index y) const {
    const Word here = word(column, y);
    return here & ~(here << 1 | word(column - 1, y) >> (word_bits - 1));
  }

  /// For a pixel that has the value.
  __device__ int run_at(Index x, Index y) const {
    const Index column = x / word_bits;
    return runs_before[y * words.width + column] +
           bits::ones(starts(column, y) & bits::lowest(x % word_bits + 1)) - 1;
  }

  /// Calls `visit(run, its pixels in the word, those as a Run of the image)` for each in the word.
  template <class Visit>
  __device__ void for_each_stretch(Point item, Visit visit) const {
    Word left = word(item.x, item.y);
    if (left == 0) return;
    const auto y = static_cast<std::int32_t>(mask.box.begin.y + item.y);
    const auto x = static_cast<std::int32_t>(mask.box.begin.x + item.x * word_bits);
    for (int run = run_at(item.x * word_bits + bits::first_one(left), item.y); left != 0; ++run) {
      const Word stretch = left & ~(left + (left & (~left + 1)));
      const int begin = x + bits::first_one(stretch);
      visit(run, stretch, Run{y, begin, begin + bits::ones(stretch)});
      left &= ~stretch;
    }
  }

  ConstView mask;
  Word flip;
  Size words;
  int most_runs;  ///< The length of arrays that have an entry per run.
  int* run_count;
  int* runs_before;  ///< For each word.
  int* root;         ///< For each run.
};

/// For the pixels that equal `value`.
RunForest grow_forest(const ConstView& mask, bool value, Connectivity connectivity, Gpu& gpu);

}  // namespace tilewave::detail::cuda
