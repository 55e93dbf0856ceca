#pragma once

#include <filesystem>

namespace tilewave::detail {

/// Where StarPU will keep its calibration. If the home is full or read-only, it is sent elsewhere.
std::filesystem::path choose_calibration_directory();

/// Keep one while StarPU starts. At its first start on a machine, StarPU times the buses and writes
/// the results in place. It aborts on a file that another process has only begun, or that a killed
/// one has left. So until those files are whole, a machine's processes start one after another.
class BusCalibrationGuard {
 public:
  explicit BusCalibrationGuard(const std::filesystem::path& directory);
  BusCalibrationGuard(const BusCalibrationGuard&) = delete;
  BusCalibrationGuard& operator=(const BusCalibrationGuard&) = delete;
  ~BusCalibrationGuard();

 private:
  int lock_ = -1;
};

}  // namespace tilewave::detail
