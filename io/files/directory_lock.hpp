#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/core/files/temporary_path.hpp"

namespace tilewave {

/// Keeps other commands from a directory, for a moment. It is a hidden folder in there, since many
/// cluster file systems have no locks. One that stays for half a minute was left by a killed
/// process.
class DirectoryLock {
 public:
  explicit DirectoryLock(const std::filesystem::path& directory);

 private:
  std::optional<TemporaryPath> folder_;
};

}  // namespace tilewave
