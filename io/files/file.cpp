#include "tilewave/io/files/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tilewave/io/text/text.hpp"

namespace tilewave {

void fail_on(const std::filesystem::path& path, std::string_view cause, std::string_view remedy) {
  throw Error(fmt::format("{}: {}; {}", path.string(), cause, remedy));
}

std::string system_cause() { return lower_case(std::generic_category().message(errno)); }

std::string extension_of(const std::filesystem::path& path) {
  return lower_case(path.extension().string());
}

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)) {
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0) fail_on(path_, system_cause(), "check the path");
  if (!S_ISREG(status.st_mode)) {
    fail_on(path_, S_ISDIR(status.st_mode) ? "this is a directory" : "not a regular file",
            "name a file");
  }
  size_ = status.st_size;
  descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) fail_on(path_, system_cause(), "check the file's permissions");
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::read(Index offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0)
      fail_on(path_, count < 0 ? system_cause() : "the file is truncated", copy_again);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::vector<std::byte> InputFile::read_all() const {
  std::vector<std::byte> bytes(size_);
  read(0, bytes);
  return bytes;
}

}  // namespace tilewave
