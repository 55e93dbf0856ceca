#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilewave/core/sections.hpp"

namespace tilewave {

constexpr std::string_view copy_again = "copy or export the file again";

/// Throws an `Error` that reads "path: cause; remedy".
[[noreturn]] void fail_on(const std::filesystem::path& path, std::string_view cause,
                          std::string_view remedy);

/// What `errno` says, in lower case.
std::string system_cause();

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

/// A file that several threads can read at once.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  const std::filesystem::path& path() const { return path_; }
  Index size() const { return size_; }
  void read(Index offset, std::span<std::byte> bytes) const;
  std::vector<std::byte> read_all() const;

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  Index size_ = 0;
};

}  // namespace tilewave
