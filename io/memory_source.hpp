#pragma once

#include <functional>

#include "tilewave/io/image_source.hpp"

namespace tilewave::detail {

/// For files that cannot be read in parts: decodes the whole picture at its first use, and keeps
/// it. `decode` gets the file's bytes, and its errors are taken for damage to the file.
SourcePtr decoded_once(SourceInfo info,
                       std::function<void(std::span<const std::byte>, const View&)> decode);

/// Null unless it is a `memory_source` or a `view_source`.
const ConstView* pixels_in_memory(const ImageSource& source);

}  // namespace tilewave::detail
