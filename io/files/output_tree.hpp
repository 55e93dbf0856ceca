#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/core/sections.hpp"

namespace tilewave::detail {

/// A directory of files that is complete or absent, as an `OutputFile` is. Each file has one
/// writer, so all ranks may join in on any file system.
class OutputTree {
 public:
  explicit OutputTree(const std::filesystem::path& destination);
  /// Stands for one that another process has created, and will commit.
  OutputTree(std::filesystem::path destination, std::filesystem::path hidden_path);

  const std::filesystem::path& hidden_path() const { return hidden_path_; }
  /// Makes the folders that lead there. Several threads can write at once.
  void write(const std::filesystem::path& relative, ConstBytes bytes) const;
  /// Removes what had its name before.
  void commit() const;

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path destination_;
  std::filesystem::path hidden_path_;
  std::optional<TemporaryPath> cleanup_;
};

}  // namespace tilewave::detail
