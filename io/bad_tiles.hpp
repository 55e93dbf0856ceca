#pragma once

#include <functional>

#include "tilewave/io/image_source.hpp"

namespace tilewave {

/// As `ImageSource::read`, but tiles that cannot be decoded become background. `note` gets each.
Index read_around_bad_tiles(const ImageSource& source, int level, const View& pixels,
                            Scratch& scratch, const std::function<void(const Box&)>& note);

/// Throws the `BadTileError` for a part of a file. `kind` is "tile" or "strip".
[[noreturn]] void fail_on_tile(const SourceInfo& file, std::string_view kind, int level,
                               const Box& box, std::string_view cause, const Pixel& background);

}  // namespace tilewave
