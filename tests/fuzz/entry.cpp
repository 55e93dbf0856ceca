#include <fstream>

#include "fuzz/parsers.hpp"
#include "tilewave/core/error.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const std::filesystem::path file = std::filesystem::current_path() / "report.json";
  std::filesystem::remove(file);  // Truncating a file would make some file systems flush it.
  std::ofstream(file, std::ios::binary).write(data, static_cast<std::streamsize>(size));
  try {
    tilewave::fuzz::PARSER(file);
  } catch (const tilewave::Error&) {
    // To refuse bad input is right.
  }
  return 0;
}
