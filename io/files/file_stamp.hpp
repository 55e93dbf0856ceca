#pragma once

#include <filesystem>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave {

/// The state of a file, which any write to it changes. It is all 0 if there is no such file.
struct FileStamp {
  explicit FileStamp(std::filesystem::path file);

  std::filesystem::path path;
  Index bytes = 0;
  Index modified_ns = 0;
  Index changed_ns = 0;  ///< Unlike the other time, no program can put this one back.
  std::uint64_t inode = 0;

  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

/// Throws an `Error` if one of the files is no longer as it was.
void check_unchanged(const std::vector<FileStamp>& files);

/// A hash of all the files' bytes, in hexadecimal.
std::string fingerprint_of(const std::vector<FileStamp>& files);
std::string fingerprint_of(std::string_view text);

}  // namespace tilewave
