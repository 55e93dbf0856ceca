#include "tilewave/core/runtime/spill.hpp"

#include <fmt/core.h>

// StarPU 1.3 forgets the C linkage in this header.
extern "C" {
#include <starpu_disk.h>
}
#include <starpu.h>

#include <atomic>
#include <cstdlib>

#include "tilewave/core/error.hpp"

namespace tilewave::detail {
namespace {

std::atomic<Index> written = 0;
std::atomic<bool> lost_data = false;
std::string disk_path;

int write_and_count(void* base, void* object, const void* bytes, off_t offset, std::size_t size) {
  // Other workers and ranks may be writing at this moment.
  const std::size_t needed = 4 * size + (std::size_t{16} << 20);
  std::error_code error;
  if (std::filesystem::space(disk_path, error).available < needed || error) {
    lost_data = true;
    return 0;
  }
  written += static_cast<Index>(size);
  return starpu_disk_unistd_ops.write(base, object, bytes, offset, size);
}

starpu_disk_ops counting_operations() {
  starpu_disk_ops operations = starpu_disk_unistd_ops;
  operations.write = write_and_count;
  // The page cache already overlaps disk and work; POSIX AIO would only add threads to wait for.
  operations.async_read = nullptr;
  operations.async_write = nullptr;
  return operations;
}

}  // namespace

void Spill::enable() {
  if (directory_ || std::getenv("STARPU_DISK_SWAP") != nullptr) return;
  std::error_code error;
  if (parent_.empty()) parent_ = std::filesystem::temp_directory_path(error);
  std::filesystem::create_directories(parent_, error);
  disk_path = parent_ / "tilewave-spill-XXXXXX";
  if (mkdtemp(disk_path.data()) == nullptr) {
    throw Error(fmt::format("{}: cannot keep scratch files there ({}); choose another directory",
                            parent_.string(), std::generic_category().message(errno)));
  }
  directory_.emplace(disk_path);
  static starpu_disk_ops operations = counting_operations();
  ensure(starpu_disk_register(&operations, disk_path.data(), -1) >= 0, "StarPU refused the disk");
  forget_loss();  // What StarPU wrote to time the disk is of no use.
}

Index Spill::bytes_written() { return written; }
bool Spill::has_lost_data() { return lost_data; }
void Spill::forget_loss() { lost_data = false; }

void Spill::check() const {
  if (!lost_data) return;
  throw Error(
      fmt::format("{}: the scratch disk is full; free some space, choose another scratch "
                  "directory, or allow more memory",
                  parent_.string()));
}

}  // namespace tilewave::detail
