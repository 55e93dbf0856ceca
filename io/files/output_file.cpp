#include "tilewave/io/files/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {
namespace {

bool allows_several_writers(int descriptor) {
  if (const char* chosen = std::getenv("TILEWAVE_SHARED_WRITES")) return chosen == std::string("1");
  // Lustre, GPFS and CephFS.
  static const std::set<std::uint32_t> parallel{0x0bd00bd0, 0x47504653, 0x00c36400};
  struct statfs system {};
  return fstatfs(descriptor, &system) == 0 && parallel.contains(system.f_type);
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& destination) : destination_(destination) {
  std::error_code ignored;
  const auto status = std::filesystem::status(destination, ignored);
  if (std::filesystem::exists(status) && !std::filesystem::is_regular_file(status)) {
    fail_on(destination, "cannot write there, as it is not a regular file", "choose another name");
  }
  hidden_path_ = temporary_name_in(destination.parent_path(), ".partial");
  descriptor_ = open(hidden_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail();
  cleanup_.emplace(hidden_path_);
  is_shared_ = allows_several_writers(descriptor_);
}

OutputFile::OutputFile(std::filesystem::path destination, std::filesystem::path hidden_path)
    : destination_(std::move(destination)),
      hidden_path_(std::move(hidden_path)),
      is_shared_(!hidden_path_.empty()) {
  if (!is_shared_) return;
  descriptor_ = open(hidden_path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor_ < 0) {
    fail_on(destination_, fmt::format("another rank cannot write ({})", system_cause()),
            "choose a directory that all ranks share");
  }
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::fail() const {
  const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  fail_on(destination_, fmt::format("cannot write ({})", system_cause()),
          is_full ? "free some space or choose another disk"
                  : "choose a directory that exists and that you can write to");
}

void OutputFile::write(Index offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail();
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void OutputFile::close() {
  if (descriptor_ >= 0 && ::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void OutputFile::commit() {
  close();
  if (rename(hidden_path_.c_str(), destination_.c_str()) != 0) fail();
}

}  // namespace tilewave::detail
