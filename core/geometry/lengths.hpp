#pragma once

namespace tilewave {

/// A length for each axis. One number stands for all three.
struct Lengths {
  Lengths(double all) : x(all), y(all), z(all) {}  // NOLINT(google-explicit-constructor)
  Lengths(double along_x, double along_y, double along_z = 0)
      : x(along_x), y(along_y), z(along_z) {}

  double x;
  double y;
  double z;
};

}  // namespace tilewave
