#pragma once

#include <array>
#include <span>

#include "tilewave/graph/node.hpp"

/// What the overview of a bright-field slide shows, in 8-bit RGB with pixels of about 16 um.
/// docs/tissue.md has the rules.
namespace tilewave {

/// The light that comes through where there is no tissue.
struct Glass {
  /// From the numbers of `Tissue::glass`.
  static Glass of(std::span<const double> numbers);

  /// The factors that make it nearly white. They are 1 if it is, or was not seen.
  std::array<double, 3> gains() const;

  std::array<double, 3> colour{};
  bool is_seen = false;  ///< If not, the colour is a guess.
};

struct Tissue {
  Image shares;     ///< How much of each pixel is tissue, as `uint8` from 0 to 255.
  Image mask;       ///< The tissue with a margin, as `tissue_mask` gives it.
  Image pen;        ///< Strokes of ink.
  Image unscanned;  ///< What is filled with black, and the pixels beside it.
  Statistic glass;
};

Tissue find_tissue(const Image& overview);

/// Where there is stained tissue, with a margin; for `keep_where`. It keeps pale tissue, fat and
/// single coloured pixels. It leaves out pen marks, what was not scanned, and grey things such as
/// dust and the edges of a coverslip.
Image tissue_mask(const Image& overview);

/// Multiplies red, green and blue each by its gain.
Image scale_colours(const Image& rgb, const std::array<double, 3>& gains);

}  // namespace tilewave
