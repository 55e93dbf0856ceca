#pragma once

#include "tilewave/graph/patterns/kernel.hpp"

namespace tilewave::detail {

/// From a stain and its local background to a contrast.
struct ContrastCurve {
  /// The rest of the background is the slide's, since in a crowd the local one is too high.
  static constexpr float local_share = 0.46F;
  /// But a dark patch that is wider than any nucleus is not taken for one.
  static constexpr float most_lift = 0.3F;

  /// It is steepest around the threshold, so that edges there outweigh those in the chromatin and
  /// those in the stroma.
  TILEWAVE_HOST_DEVICE std::uint8_t operator()(std::uint8_t stain, std::uint8_t background) const {
    constexpr float lower_knee = 0.13F;
    constexpr float upper_knee = 1.35F;
    constexpr float lower_slope = 0.65F;
    constexpr float upper_slope = 0.25F;
    const auto within = [](float value, float lowest, float highest) {
      const float raised = value > lowest ? value : lowest;
      return raised < highest ? raised : highest;
    };
    const auto local = static_cast<float>(background);
    const float lift = (1 - local_share) * (local - slide_background) * gain;
    const float excess =
        (static_cast<float>(stain) - local) * gain + (lift < most_lift ? lift : most_lift);
    const float level = within(excess, lower_knee, upper_knee) +
                        lower_slope * within(excess - lower_knee, -1, 0) +
                        upper_slope * within(excess - upper_knee, 0, 3 - upper_knee);
    return static_cast<std::uint8_t>(static_cast<int>(within(32.5F + 64 * level, 0, 255)));
  }

  float slide_background;
  float gain;
};

namespace cpu {
void apply_contrast(const ContrastCurve& curve, const KernelCall& call);
}

namespace cuda {
void apply_contrast(const ContrastCurve& curve, const CudaCall& call);
}

}  // namespace tilewave::detail
