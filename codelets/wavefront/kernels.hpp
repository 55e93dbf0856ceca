#pragma once

#include <array>
#include <vector>

#include "tilewave/graph/patterns/kernel.hpp"

namespace tilewave::detail::cpu {

void reconstruct(Connectivity connectivity, const KernelCall& call);
bool would_raise(Connectivity connectivity, const ConstView& neighbour, const ConstView& state,
                 const ConstView& mask);
void resume_reconstruction(Connectivity connectivity, std::span<const ConstView> neighbours,
                           const View& state, const ConstView& mask, Scratch& scratch);

/// Solves a tile under the rule `Inherit`.
void inherit_labels(const KernelCall& call);

/// A pixel of a tile, counted from its corner.
struct Spot {
  std::uint16_t x;
  std::uint16_t y;
};

/// Highest first, so that a pixel seldom rises twice.
class ByteQueue {
 public:
  void push(std::uint8_t value, Spot spot) { buckets_[value].push_back(spot); }

  /// `visit` pushes nothing higher than it was given.
  template <class Visit>
  [[gnu::always_inline]] void drain(Visit visit) {
    for (int value = 255; value >= 0; --value) {
      std::vector<Spot>& bucket = buckets_[value];
      while (!bucket.empty()) {
        const Spot spot = bucket.back();
        bucket.pop_back();
        visit(static_cast<std::uint8_t>(value), spot);
      }
    }
  }

 private:
  std::array<std::vector<Spot>, 256> buckets_;
};

/// Does most of an 8-bit reconstruction by raster sweeps. Only the neighbours of the pixels that it
/// adds to `unsettled` may still have to rise.
void sweep_bytes(Connectivity connectivity, const KernelCall& call, ByteQueue& unsettled);
/// Does the rest, unless the tile is narrower than a vector. Then it returns false.
bool spread_by_spans(Connectivity connectivity, const View& state, const ConstView& mask,
                     ByteQueue& queue);

}  // namespace tilewave::detail::cpu

namespace tilewave::detail::cuda {

void reconstruct(Connectivity connectivity, const CudaCall& call);
void resume_reconstruction(Connectivity connectivity, std::span<const ConstView> neighbours,
                           const View& state, const ConstView& mask, Gpu& gpu);

}  // namespace tilewave::detail::cuda
