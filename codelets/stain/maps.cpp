#include "tilewave/codelets/stain/maps.hpp"

namespace tilewave::detail {

Mixing::Mixing(const Matrix& matrix, const Vector& offset) {
  for (std::size_t index = 0; index < 3; ++index) {
    for (std::size_t column = 0; column < 3; ++column)
      rows_.at(index).at(column) = static_cast<float>(matrix.at(index).at(column));
    rows_.at(index)[3] = static_cast<float>(offset.at(index));
  }
}

DensityTables::DensityTables() {
  for (int place = 0; place < std::ssize(densities_); ++place) {
    densities_.at(place) = static_cast<float>(density_of(place));
    lights_.at(place) = static_cast<float>(
        255 * std::pow(10, static_cast<double>(steps_below_zero - place) / steps_per_density));
  }
}

const DensityTables& DensityTables::get() {
  static const DensityTables tables;
  return tables;
}

}  // namespace tilewave::detail
