#pragma once

#include <filesystem>

#include "tilewave/core/geometry.hpp"

namespace tilewave::detail {

/// The disk to which StarPU moves data beyond the memory budget. It must outlive StarPU.
class Spill {
 public:
  explicit Spill(std::filesystem::path parent) : parent_(std::move(parent)) {}
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill();

  /// Hands the disk to StarPU, once, while no task runs. StarPU then times the disk for about a
  /// second, so runs that fit in memory do without.
  void enable();

  /// Since the process started.
  static Index bytes_written();

 private:
  std::filesystem::path parent_;
  std::string directory_;
};

}  // namespace tilewave::detail
