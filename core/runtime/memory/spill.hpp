#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// The disk to which StarPU moves data beyond the memory budget. It must outlive StarPU.
class Spill {
 public:
  explicit Spill(std::filesystem::path parent) : parent_(std::move(parent)) {}

  /// Hands the disk to StarPU, once, while no task runs. StarPU then times the disk for about a
  /// second, so runs that fit in memory do without.
  void enable();
  bool is_enabled() const { return directory_.has_value(); }

  /// Since the process started.
  static Index bytes_written();

  /// StarPU cannot be told that a transfer has failed, as on a full disk. From then on no data can
  /// be trusted, until the run has ended and `forget_loss` is called.
  static bool has_lost_data();
  static void forget_loss();
  /// Throws the `Error` that explains the loss, if there is one.
  void check() const;

 private:
  std::filesystem::path parent_;
  std::optional<TemporaryPath> directory_;
};

}  // namespace tilewave::detail
