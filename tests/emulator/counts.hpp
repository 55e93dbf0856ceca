#pragma once

#include <cstddef>

namespace emulator {

/// When the process ends, the counts are added to the file that TILEWAVE_EMULATOR_COUNTS names, as
/// a line of JSON.
void count(const char* what, std::size_t amount = 1);

}  // namespace emulator
