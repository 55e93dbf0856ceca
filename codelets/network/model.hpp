#pragma once

#include "tilewave/codelets/network/network.hpp"

namespace tilewave::detail {

/// A layer's sums are multiplied, and then shifted down by this many bits.
constexpr int fraction_bits = 16;

/// One image of a network: its input, or the result of a convolution.
struct Layer {
  std::string name;
  Index channels = 0;
  int ceiling = 255;  ///< No value is higher.
  Index scale = 1;    ///< The side of its pixels, in those of the network's input.

  int input = 0;
  std::optional<int> added;
  Index side = 0;
  Index stride = 1;
  /// Each place of the filter gives so many pixels squared, from filters of their own.
  Index upsample = 1;
  /// By filter, row, column and input channel.
  std::vector<std::int8_t> weights;
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> offsets;

  Index filters() const { return std::ssize(offsets); }
  /// The weights in one row of a filter.
  Index row_length() const { return std::ssize(weights) / filters() / side; }
  /// Where the filters begin to read, for this row or column of the result.
  Index first_read(Index place) const {
    return (place >> (upsample - 1)) * stride - (side - stride) / 2;
  }
};

/// A network as its file describes it, once checked. The first layer stands for the input.
struct Model {
  /// Throws an `Error` that names the resource.
  explicit Model(const Resource& file);

  /// The box of each layer, in its own pixels, that a box of the last one needs.
  std::vector<Box> boxes_for(const Box& result) const;
  /// How far from a pixel the input matters.
  Index reach() const;

  ModelInfo info;
  std::vector<Layer> layers;
};

}  // namespace tilewave::detail
