#include "tilewave/core/runtime/spill.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <starpu.h>

#include <atomic>
#include <cstdlib>

#include "tilewave/core/error.hpp"

namespace tilewave::detail {
namespace {

std::atomic<Index> written = 0;

int write_and_count(void* base, void* object, const void* bytes, off_t offset, std::size_t size) {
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
  if (!directory_.empty() || std::getenv("STARPU_DISK_SWAP") != nullptr) return;
  std::error_code error;
  if (parent_.empty()) parent_ = std::filesystem::temp_directory_path(error);
  std::filesystem::create_directories(parent_, error);
  std::string directory = parent_ / "tilewave-spill-XXXXXX";
  static starpu_disk_ops operations = counting_operations();
  if (mkdtemp(directory.data()) == nullptr ||
      starpu_disk_register(&operations, directory.data(), -1) < 0) {
    throw Error(fmt::format("{}: cannot keep scratch files there ({}); choose another directory",
                            parent_.string(), std::generic_category().message(errno)));
  }
  directory_ = directory;
  // Left to adapt its threshold, malloc keeps freed tiles, and the budget is overshot tenfold.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
}

Spill::~Spill() {
  std::error_code ignored;
  if (!directory_.empty()) std::filesystem::remove_all(directory_, ignored);
}

Index Spill::bytes_written() { return written; }

}  // namespace tilewave::detail
