#include "tilewave/core/files/writable.hpp"

#include <fstream>

#include "tilewave/core/error.hpp"
#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/core/files/temporary_path.hpp"

namespace tilewave::detail {

namespace fs = std::filesystem;

bool has_room(const fs::path& directory) {
  constexpr std::size_t enough = 128 << 10;
  std::error_code ignored;
  fs::create_directories(directory, ignored);
  const fs::path probe = temporary_name_in(directory, ".partial");
  const TemporaryPath removed(probe);
  std::ofstream file(probe);
  file << std::string(enough, ' ');
  file.close();
  return file.good();
}

fs::path temporary_directory() {
  const char* chosen = std::getenv("TMPDIR");
  for (const char* place : {chosen != nullptr ? chosen : "", "/tmp", "/var/tmp", "/dev/shm"}) {
    std::error_code ignored;
    if (fs::is_directory(place, ignored) && has_room(place)) return fs::absolute(place, ignored);
  }
  throw Error("no temporary directory can be written to; set TMPDIR to one that can");
}

}  // namespace tilewave::detail
