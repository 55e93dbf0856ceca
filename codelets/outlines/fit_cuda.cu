#include "tilewave/codelets/outlines/fit.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {
namespace {

using Fitter = OutlineFitter<1>;

constexpr int threads = 64;
/// Bounds the working memory, which is 5 KB for each.
constexpr Index centres_per_launch = 4096;

__global__ void __launch_bounds__(threads, 2)
    fit_each(ConstView contrast, const Rays* rays, const Point* centres, Index count,
             Fitter* fitters, Outline* outlines) {
  const Index index = Index{blockIdx.x} * threads + threadIdx.x;
  if (index >= count) return;
  fitters[index].fit(contrast, *rays, {centres + index, 1}, outlines + index);
}

}  // namespace

void fit_outlines(const ConstView& contrast, const Rays& rays, std::span<const Point> centres,
                  std::span<Outline> outlines, Gpu& gpu) {
  const Gpu::Scope scope(gpu);
  const Index total = std::ssize(centres);
  const Rays* own_rays = gpu.upload<Rays>({&rays, 1}).data();
  const Point* own_centres = gpu.upload(centres).data();
  Fitter* fitters = gpu.array<Fitter>(std::min(total, centres_per_launch)).data();
  Outline* found = gpu.array<Outline>(total).data();
  for (Index first = 0; first < total; first += centres_per_launch) {
    const Index count = std::min(total - first, centres_per_launch);
    launch(gpu, fit_each, divide_up(count, threads), threads, contrast, own_rays,
           own_centres + first, count, fitters, found + first);
  }
  gpu.download(found, outlines);
}

}  // namespace tilewave::detail::cuda
