#pragma once

namespace tilewave::detail {

/// Keep one while StarPU starts. At its first start on a machine, StarPU times the buses and writes
/// the results in place. It aborts on a file that another process has only begun, or that a killed
/// one has left. So until those files are whole, a machine's processes start one after another.
class BusCalibrationGuard {
 public:
  BusCalibrationGuard();
  BusCalibrationGuard(const BusCalibrationGuard&) = delete;
  BusCalibrationGuard& operator=(const BusCalibrationGuard&) = delete;
  ~BusCalibrationGuard();

 private:
  int lock_ = -1;
};

}  // namespace tilewave::detail
