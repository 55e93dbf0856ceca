#pragma once

#include "tilewave/core/pixels/image_info.hpp"

namespace tilewave::detail {

/// Files often carry a printer's or a screen's dots per inch, or nonsense, where a microscope's
/// pixel size should be. Failing a plausible one, the objective's power gives it: 0.5 um at 20x.
inline std::optional<PerAxis> plausible_mpp(PerAxis stated, double objective_power = 0) {
  const auto plausible = [](double mpp) { return mpp > 1e-4 && mpp < 20; };
  if (plausible(stated.x) && plausible(stated.y)) return stated;
  if (objective_power >= 1 && objective_power <= 200) {
    return PerAxis{10 / objective_power, 10 / objective_power};
  }
  return std::nullopt;
}

}  // namespace tilewave::detail
