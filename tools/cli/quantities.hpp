#pragma once

#include <string>

#include "tilewave/core/geometry/geometry.hpp"

/// Amounts as people write them. The parsers throw a `UsageError` that names the flag.
namespace tilewave::cli {

/// "2G", "1.5 GiB" or "512m". The units are powers of 1024.
Index parse_memory(const std::string& text);

/// "8000x6000".
Size parse_size(const std::string& text);

/// "45 s", "3 min 20 s" or "2 h 5 min".
std::string format_duration(double seconds);

/// "1,1,4".
std::vector<double> parse_speeds(const std::string& list);

}  // namespace tilewave::cli
