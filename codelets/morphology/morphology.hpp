#pragma once

#include "tilewave/codelets/morphology/element.hpp"
#include "tilewave/core/pixels/border.hpp"
#include "tilewave/graph/node.hpp"

/// Flat morphology on any type, channel by channel. NaN never wins, and without a border rule, nor
/// do pixels beyond the image.
namespace tilewave {

Image erode(const Image& image, const StructuringElement& element,
            std::optional<Border> border = {});
/// Looks at the mirrored element, so that opening and closing move nothing.
Image dilate(const Image& image, const StructuringElement& element,
             std::optional<Border> border = {});
/// Erodes, then dilates.
Image open(const Image& image, const StructuringElement& element,
           std::optional<Border> border = {});
/// Dilates, then erodes.
Image close(const Image& image, const StructuringElement& element,
            std::optional<Border> border = {});
/// What opening removes.
Image top_hat(const Image& image, const StructuringElement& element,
              std::optional<Border> border = {});
/// What closing adds.
Image bottom_hat(const Image& image, const StructuringElement& element,
                 std::optional<Border> border = {});

/// The middle one of the element's pixels, or the higher of two. NaN counts as the highest value.
/// The time grows with the pixels of the element, whatever its shape.
Image median(const Image& image, const StructuringElement& element, const Border& border = {});

struct BoundaryOptions {
  bool thick = false;
};

/// A mask of the pixels that share a side with another label, such as the outlines of touching
/// nuclei. Unless `thick`, those of label 0 are left out. The image's border is no boundary.
Image find_boundaries(const Image& labels, const BoundaryOptions& options = {});

}  // namespace tilewave
