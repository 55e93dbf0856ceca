#include "tilewave/codelets/regions/forest.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

void sweep_regions(Likeness likeness, const CudaCall& call) {
  const ConstView guide = call.inputs[0];
  const Size size = guide.box.size();
  const RegionForest forest{likeness, call.output,
                            call.gpu.array<std::int32_t>(size.pixels()).data(),
                            call.gpu.array<RegionForest::Sums>(size.pixels()).data()};
  for_each_item(call.gpu, size, [=] __device__(Point at) {
    const auto region = static_cast<std::int32_t>(at.y * size.width + at.x);
    const int channels = guide.format.channels;
    forest.labels.row<std::int32_t>(at.y)[at.x] = forest.parents[region] = region;
    forest.regions[region].area = 1;
    for (int channel = 0; channel < ColourSums::most_channels; ++channel) {
      forest.regions[region].sums[channel] =
          channel < channels ? guide.row<std::uint8_t>(at.y)[at.x * channels + channel] : 0;
    }
  });
  for (Index side = 1; side < std::max(size.width, size.height); side *= 2) {
    const Index pairs = divide_up(size.width, 2 * side);
    for_each_item(call.gpu, {pairs, divide_up(size.height, side)}, [=] __device__(Point pair) {
      forest.join({(2 * pair.x + 1) * side, pair.y * side}, Axis::x, side);
    });
    for_each_item(call.gpu, {pairs, divide_up(size.height, 2 * side)}, [=] __device__(Point pair) {
      forest.join({2 * pair.x * side, (2 * pair.y + 1) * side}, Axis::y, 2 * side);
    });
    // One thread walks a whole seam, and passes quickly over pixels that have the same labels.
    for_each_item(call.gpu, size, [=] __device__(Point at) {
      std::int32_t& label = forest.labels.row<std::int32_t>(at.y)[at.x];
      label = forest.root(label);
    });
  }
}

}  // namespace tilewave::detail::cuda
