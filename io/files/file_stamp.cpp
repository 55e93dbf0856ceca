#include "tilewave/io/files/file_stamp.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <memory>

#include "tilewave/io/files/file.hpp"

namespace tilewave {
namespace {

Index nanoseconds(statx_timestamp time) {
  return time.tv_sec * Index{1'000'000'000} + time.tv_nsec;
}

std::string hexadecimal(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

FileStamp::FileStamp(std::filesystem::path file) : path(std::move(file)) {
  struct statx status {};
  // Else a network file system may answer from its cache.
  if (statx(AT_FDCWD, path.c_str(), AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &status) != 0) return;
  bytes = static_cast<Index>(status.stx_size);
  modified_ns = nanoseconds(status.stx_mtime);
  changed_ns = nanoseconds(status.stx_ctime);
  inode = status.stx_ino;
}

void check_unchanged(const std::vector<FileStamp>& files) {
  for (const FileStamp& file : files) {
    if (FileStamp(file.path) != file)
      fail_on(file.path, "it was changed while it was being read", "run again when it is complete");
  }
}

std::string fingerprint_of(const std::vector<FileStamp>& files) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
  std::vector<std::byte> buffer(1 << 18);
  for (const FileStamp& stamp : files) {
    const InputFile file(stamp.path);
    for (Index offset = 0; offset < file.size(); offset += std::ssize(buffer)) {
      const std::span<std::byte> piece =
          std::span(buffer).first(std::min(std::ssize(buffer), file.size() - offset));
      file.read(offset, piece);
      XXH3_128bits_update(state.get(), piece.data(), piece.size());
    }
  }
  return hexadecimal(XXH3_128bits_digest(state.get()));
}

std::string fingerprint_of(std::string_view text) {
  return hexadecimal(XXH3_128bits(text.data(), text.size()));
}

}  // namespace tilewave
