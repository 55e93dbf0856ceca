#include "tilewave/schedulers/lines/line_plans.hpp"

namespace tilewave::detail {
namespace {

struct Load {
  Index pixels = 0;  ///< That it sweeps.
  Index cut_pixels = 0;
  double network_seconds = 0;
};

int least_loaded(const LineWork& work, const std::vector<Index>& tiles,
                 const std::vector<Load>& loads) {
  return work.owner[*std::min_element(tiles.begin(), tiles.end(), [&](Index a, Index b) {
    return loads[work.owner[a]].pixels < loads[work.owner[b]].pixels;
  })];
}

void add_bundle(const LineWork& work, const Box& bundle, int rank, std::vector<Load>& loads) {
  loads[rank].pixels += bundle.size().pixels();
  work.grid.visit_under(bundle, [&](Index tile) {
    const Index pixels = intersection(bundle, work.grid.box(tile)).size().pixels();
    Load& home = loads[work.owner[tile]];
    home.cut_pixels += pixels;
    if (work.owner[tile] == rank) return;
    home.network_seconds += work.link.seconds(static_cast<double>(pixels * work.input_bytes));
    loads[rank].network_seconds +=
        work.link.seconds(static_cast<double>(pixels * work.output_bytes));
  });
}

}  // namespace

Slicing plan_slicing(const LineWork& work) {
  std::vector<Load> loads(work.ranks);
  std::vector<std::pair<Index, Slicing::Bundle>> turns;
  for (int axis = 0; axis < std::ssize(work.axes); ++axis) {
    const TileGrid bundles = work.grid.in_lines(work.axes[axis]);
    const bool is_cut = work.grid.tiles().*extent_along(work.axes[axis]) > 1;
    for (Index number = 0; number < bundles.count(); ++number) {
      const Box box = bundles.box(number);
      const int rank = least_loaded(work, work.grid.tiles_under(box), loads);
      if (is_cut) {
        turns.push_back({loads[rank].pixels, {number, axis, rank}});
        add_bundle(work, box, rank, loads);
      } else {
        loads[rank].pixels += box.size().pixels();
      }
    }
  }
  std::stable_sort(turns.begin(), turns.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });

  Slicing slicing;
  for (const auto& [turn, bundle] : turns) slicing.bundles.push_back(bundle);
  for (const Load& load : loads) {
    const Index moved = (load.pixels + load.cut_pixels) * (work.input_bytes + work.output_bytes);
    const double computing = work.seconds_per_pixel * static_cast<double>(load.pixels) +
                             LineWork::copy_seconds_per_byte * static_cast<double>(moved);
    slicing.seconds = std::max(
        slicing.seconds, computing / static_cast<double>(work.workers) + load.network_seconds);
    slicing.bytes = std::max(slicing.bytes, moved / 2);
  }
  return slicing;
}

}  // namespace tilewave::detail
