#pragma once

#include <vector>

#include "tilewave/graph/kernel.hpp"

namespace tilewave::detail::cpu {

void reconstruct(Connectivity connectivity, const KernelCall& call);
bool would_raise(Connectivity connectivity, const ConstView& neighbour, const ConstView& state,
                 const ConstView& mask);
void resume_reconstruction(Connectivity connectivity, std::span<const ConstView> neighbours,
                           const View& state, const ConstView& mask, Scratch& scratch);

/// A pixel of a tile, counted from its corner.
struct Spot {
  std::uint16_t x;
  std::uint16_t y;
};

/// Does most of an 8-bit reconstruction by raster sweeps. Only the neighbours of the pixels that it
/// adds to `unsettled` may still have to rise.
void sweep_bytes(Connectivity connectivity, const KernelCall& call, std::vector<Spot>& unsettled);

}  // namespace tilewave::detail::cpu

namespace tilewave::detail::cuda {

void reconstruct(Connectivity connectivity, const CudaCall& call);
void resume_reconstruction(Connectivity connectivity, std::span<const ConstView> neighbours,
                           const View& state, const ConstView& mask, Gpu& gpu);

}  // namespace tilewave::detail::cuda
