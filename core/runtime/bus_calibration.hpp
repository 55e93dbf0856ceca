#pragma once

#include <filesystem>

namespace tilewave::detail {

/// Where StarPU will keep its calibration. If the home is full or read-only, it is sent elsewhere.
std::filesystem::path choose_calibration_directory();

/// Keep one while StarPU starts. At its first start on a machine, and whenever it sees other
/// hardware, as in another Slurm job, StarPU times the buses and writes the results in place. It
/// aborts on a file that another process has only begun, or that a killed one has left. So unless
/// those files are whole and of the same `hardware`, a machine's processes start one after another.
class BusCalibrationGuard {
 public:
  BusCalibrationGuard(const std::filesystem::path& directory, std::string hardware);
  BusCalibrationGuard(const BusCalibrationGuard&) = delete;
  BusCalibrationGuard& operator=(const BusCalibrationGuard&) = delete;
  ~BusCalibrationGuard();

 private:
  int lock_ = -1;
  std::filesystem::path note_;  ///< Where the hardware is to be noted, if it is new.
  std::string hardware_;
};

}  // namespace tilewave::detail
