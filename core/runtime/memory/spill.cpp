#include "tilewave/core/runtime/memory/spill.hpp"

#include <fmt/core.h>
#include <starpu.h>
#include <sys/stat.h>

#include <atomic>
#include <cstdlib>

#include "tilewave/core/error.hpp"
#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/core/runtime/memory/spill_files.hpp"

namespace tilewave::detail {
namespace {

// StarPU's disk operations have no room for a context of ours.
std::atomic<Index> written = 0;
std::atomic<int> loss = 0;  ///< The error number of a transfer that has failed.
std::string disk_path;
std::optional<SpillFiles> space;

SpillFiles::Extent extent_of(void* object) { return *static_cast<SpillFiles::Extent*>(object); }

int note(std::error_code error) {
  if (error && loss == 0) loss = error.value();
  return 0;
}

/// StarPU times the disk through its own operations, which abort when it is full.
starpu_disk_ops operations_for_timing() {
  starpu_disk_ops operations = starpu_disk_unistd_ops;
  operations.write = [](void* base, void* object, const void* bytes, off_t offset,
                        std::size_t size) {
    std::error_code error;
    // Other ranks may be writing at this moment.
    const bool has_room = std::filesystem::space(disk_path, error).available > 5 * size && !error;
    return has_room ? starpu_disk_unistd_ops.write(base, object, bytes, offset, size) : 0;
  };
  return operations;
}

starpu_disk_ops operations_on_the_space() {
  starpu_disk_ops operations{};
  operations.unplug = [](void* base) {
    space.reset();
    starpu_disk_unistd_ops.unplug(base);
  };
  operations.alloc = [](void*, std::size_t size) -> void* {
    return new SpillFiles::Extent(space->allocate(static_cast<Index>(size)));
  };
  operations.free = [](void*, void* object, std::size_t) {
    space->release(extent_of(object));
    delete static_cast<SpillFiles::Extent*>(object);
  };
  operations.write = [](void*, void* object, const void* bytes, off_t offset, std::size_t size) {
    written += static_cast<Index>(size);
    return note(
        space->write(extent_of(object), offset, {static_cast<const std::byte*>(bytes), size}));
  };
  operations.read = [](void*, void* object, void* bytes, off_t offset, std::size_t size) {
    return note(space->read(extent_of(object), offset, {static_cast<std::byte*>(bytes), size}));
  };
  return operations;
}

}  // namespace

void Spill::enable() {
  if (directory_ || std::getenv("STARPU_DISK_SWAP") != nullptr) return;
  std::error_code error;
  const char* usual = std::getenv("TMPDIR");
  if (parent_.empty()) parent_ = usual != nullptr && *usual != '\0' ? usual : "/tmp";
  std::filesystem::create_directories(parent_, error);
  disk_path = temporary_name_in(parent_, ".scratch");
  if (mkdir(disk_path.c_str(), S_IRWXU) != 0) {
    throw Error(fmt::format(
        "{}: cannot keep scratch files there ({}); choose another directory with --scratch",
        parent_.string(), std::generic_category().message(errno)));
  }
  directory_.emplace(disk_path);
  space.emplace(disk_path);
  static starpu_disk_ops operations;
  operations = operations_for_timing();
  ensure(starpu_disk_register(&operations, disk_path.data(), -1) >= 0, "StarPU refused the disk");
  operations = operations_on_the_space();
}

Index Spill::bytes_written() { return written; }
bool Spill::has_lost_data() { return loss != 0; }
void Spill::forget_loss() { loss = 0; }

void Spill::check() const {
  if (loss == 0) return;
  if (loss != ENOSPC && loss != EDQUOT) {
    throw Error(
        fmt::format("{}: the scratch disk has failed ({}); choose another scratch directory",
                    parent_.string(), std::generic_category().message(loss)));
  }
  throw Error(
      fmt::format("{}: the scratch disk is full; free some space, choose another scratch "
                  "directory, or allow more memory",
                  parent_.string()));
}

}  // namespace tilewave::detail
