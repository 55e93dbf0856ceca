#pragma once

#include <functional>

#include "tilewave/io/image_source.hpp"

/// Scanners and converters write reduced levels with tiles missing, blank or out of place. Tissue
/// is sought on those levels, so what they lack would be lost.
namespace tilewave::detail {

/// What a file's directory tells without decoding. Either may be empty.
struct StoredTiles {
  /// Of the first level's tiles in a box, the one with most bytes; none if all are missing.
  std::function<std::optional<Box>(const Box&)> fullest;
  std::function<bool(int level, const Box&)> are_all_there;
};

/// Compares each block of a reduced level with the full one at a few places, when it is first read.
/// A block that differs, or cannot be decoded, is averaged from the next finer level instead.
SourcePtr with_checked_levels(SourcePtr stored, StoredTiles tiles = {});

/// Whether the second level shows what the first does, around the fullest tile.
bool second_level_agrees(SourcePtr stored, StoredTiles tiles);

}  // namespace tilewave::detail
