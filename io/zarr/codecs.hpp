#pragma once

#include <string>
#include <vector>

#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

bool is_known_codec(const std::string& name);

/// Undoes a compressor or a checksum. Throws an `Error` that gives only the cause, if the bytes are
/// damaged or would come to more than `most`.
std::vector<std::byte> decode_by(const std::string& codec, ConstBytes bytes, std::size_t most);

constexpr const char* blosc_compressor = "zstd";
constexpr int blosc_level = 2;
/// With the bytes of the samples shuffled.
std::vector<std::byte> encode_by_blosc(ConstBytes bytes, std::size_t sample_bytes);

}  // namespace tilewave::detail
