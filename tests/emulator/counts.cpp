#include "emulator/counts.hpp"

#include <cstdlib>
#include <fstream>
#include <mutex>
#include <nlohmann/json.hpp>

namespace emulator {
namespace {

struct Counts {
  ~Counts() {
    if (const char* path = std::getenv("TILEWAVE_EMULATOR_COUNTS")) {
      std::ofstream(path, std::ios::app) << nlohmann::json(amounts).dump() + '\n';
    }
  }

  std::mutex mutex;
  std::map<std::string, std::size_t> amounts;
} counts;

}  // namespace

void count(const char* what, std::size_t amount) {
  const std::lock_guard lock(counts.mutex);
  counts.amounts[what] += amount;
}

}  // namespace emulator
