#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// A file that is complete or absent. It is written under a hidden name beside its destination,
/// and removed again unless it is committed. Several threads can write at once.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& destination);
  /// Stands for a file that another process has created, and will commit. Without its hidden
  /// path, this process does not join in writing.
  OutputFile(std::filesystem::path destination, std::filesystem::path hidden_path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::filesystem::path& hidden_path() const { return hidden_path_; }

  /// Whether several processes may write at once. Most network file systems cache whole pages, so
  /// one machine's write can undo another's beside it. Only the parallel ones are known not to.
  bool is_shared() const { return is_shared_; }
  /// The rank that is to write what this one has made.
  int writer_for(int rank) const { return is_shared_ ? rank : 0; }

  void write(Index offset, std::span<const std::byte> bytes) const;
  void write(Index offset, std::string_view text) const {
    write(offset, std::as_bytes(std::span(text)));
  }
  /// Network file systems report some failures only now.
  void close();
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path destination_;
  std::filesystem::path hidden_path_;
  bool is_shared_ = false;
  int descriptor_ = -1;
  std::optional<TemporaryPath> cleanup_;
};

}  // namespace tilewave::detail
