#include <random>

#include "tilewave/codelets/components/components.hpp"
#include "tilewave/codelets/filters/gaussian.hpp"
#include "tilewave/codelets/geometry/transform.hpp"
#include "tilewave/codelets/morphology/morphology.hpp"
#include "tilewave/codelets/network/network.hpp"
#include "tilewave/codelets/objects/features.hpp"
#include "tilewave/codelets/objects/objects.hpp"
#include "tilewave/codelets/point/arithmetic.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/stain/deconvolve.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"
#include "tilewave/codelets/wavefront/reconstruct.hpp"
#include "tilewave/graph/execution/gpu_check.hpp"

namespace tilewave::detail {
namespace {

Raster noise(Size size) {
  Raster pixels(size, rgb_format);
  std::minstd_rand random;  // NOLINT(cert-msc32-c, cert-msc51-cpp): both devices get the same.
  for (Index y = 0; y < size.height; ++y)
    std::generate_n(pixels.view().row<std::uint8_t>(y), 3 * size.width, std::ref(random));
  return pixels;
}

std::string run_trial(Runtime& runtime, Devices devices) {
  Workflow flow;
  const Image rgb = flow.read(memory_source(noise({96, 64})));
  const Image smooth = gaussian(grey(rgb), 1.5);
  const Objects blobs = split_touching(fill_holes(smooth > quantile(smooth, 0.6)));
  std::vector<Result<Raster>> images;
  for (const Image& image :
       {infer(rgb, nuclei_model()), stain_density(rgb, haematoxylin_and_eosin, 0),
        resize(rgb, {70, 90}, Sampling::cubic), median(smooth, square(1)),
        reconstruct(open(smooth, octagon(3)), smooth), label(blobs)})
    images.push_back(flow.collect(image));
  const auto rows = flow.collect(measure(blobs, rgb));
  runtime.run(flow, {.tile = 48, .devices = devices});

  const std::vector<double>& values = rows.get().values;
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
  for (const Result<Raster>& image : images) {
    const ConstView pixels = image.get().view();
    for (Index y = 0; y < pixels.height(); ++y)
      bytes.append(pixels.row<char>(y), pixels.width() * pixels.format.pixel_bytes());
  }
  return bytes;
}

const auto registration = run_gpu_trial = run_trial;

}  // namespace
}  // namespace tilewave::detail
