#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "tilewave/io/files/file_stamp.hpp"

namespace tilewave::detail {

using Json = nlohmann::ordered_json;

/// Knows a slide by its content, wherever it lies and whatever was at its path before.
class Identity {
 public:
  Identity(std::filesystem::path path, std::optional<int> scene, std::vector<FileStamp> files);

  /// Equal only for the very same files, untouched. It spares reading them again.
  const std::string& stamp() const { return stamp_; }
  Index bytes() const;
  /// Reads all the files, but only once in a process.
  std::string fingerprint() const;
  /// The `input` of a record.
  Json describe() const;

  bool has_content_of(const Json& record) const;
  /// A copy is a slide of its own for as long as its original is where the record says.
  bool is_slide_of(const Json& record) const;

 private:
  std::filesystem::path path_;
  std::optional<int> scene_;
  std::vector<FileStamp> files_;
  std::string stamp_;
};

}  // namespace tilewave::detail
