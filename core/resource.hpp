#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tilewave {

/// Read-only bytes that an operation needs, such as a network's weights. It is cheap to copy.
class Resource {
 public:
  /// The name is for messages; usually it is that of a file.
  Resource(std::string name, std::vector<std::byte> bytes);

  const std::string& name() const { return contents_->name; }
  std::span<const std::byte> bytes() const { return contents_->bytes; }
  /// The CRC-64 of the bytes, in hexadecimal, by which equal resources are known.
  const std::string& hash() const { return contents_->hash; }

 private:
  struct Contents {
    std::string name;
    std::string hash;
    std::vector<std::byte> bytes;
  };
  std::shared_ptr<const Contents> contents_;
};

}  // namespace tilewave
