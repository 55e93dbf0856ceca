#pragma once

#include <filesystem>

namespace tilewave {

/// A file or directory that is removed with this object, or when the program is interrupted.
class TemporaryPath {
 public:
  explicit TemporaryPath(std::filesystem::path path);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

 private:
  std::filesystem::path path_;
};

}  // namespace tilewave
