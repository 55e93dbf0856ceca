#pragma once

#include <fmt/core.h>

#include "tilewave/core/image_info.hpp"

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

/// A warning if a given pixel size is not the one that a file states, or "".
inline std::string contradiction(std::optional<PerAxis> stated, std::optional<double> given) {
  if (!stated || !given ||
      std::max(std::abs(*given / stated->x - 1), std::abs(*given / stated->y - 1)) < 0.03)
    return "";
  return fmt::format(
      "the file states pixels of {:.4g} um, but --mpp or a list gives {}, which is taken",
      stated->x, *given);
}

}  // namespace tilewave::detail
