#include "tilewave/core/cuda/run_forest.cuh"
#include "tilewave/core/objects/run_components.hpp"
#include "tilewave/core/union_find.hpp"

namespace tilewave::detail::cuda {
namespace {

/// Up to here, room is made for as many runs as a tile can have. Beyond, the host waits to be told.
constexpr Index most_runs_unseen = Index{1} << 22;

/// Shortens the path as it goes. Other threads may be linking, so the result need not stay a root.
__device__ int find_root(int* parent, int run) {
  const volatile int* latest = parent;
  for (int above = latest[run]; above != run;) {
    const int next = latest[above];
    if (next != above) atomicMin(parent + run, next);
    run = above;
    above = next;
  }
  return run;
}

/// Without locks: a thread that displaces a link goes on to unite what that link had joined.
__device__ void unite(int* parent, int a, int b) {
  while (true) {
    a = find_root(parent, a);
    b = find_root(parent, b);
    if (a == b) return;
    const int later = std::max(a, b);
    b = std::min(a, b);
    a = atomicMin(parent + later, b);
    if (a == later) return;
  }
}

/// Unites each of the word's pixels in `contacts` with the one in the row above, `shift` along.
__device__ void unite_upwards(const RunForest& forest, Point item, Word contacts, int shift) {
  for (; contacts != 0; contacts &= contacts - 1) {
    const Index x = item.x * word_bits + bits::first_one(contacts);
    unite(forest.root, forest.run_at(x, item.y), forest.run_at(x + shift, item.y - 1));
  }
}

void link_runs(const RunForest& forest, Connectivity connectivity, Gpu& gpu) {
  for_each_item(gpu, forest.words, [=] __device__(Point item) {
    const int first = forest.runs_before[item.y * forest.words.width + item.x];
    const int end = first + bits::ones(forest.starts(item.x, item.y));
    for (int run = first; run < end; ++run) forest.root[run] = run;
  });
  for_each_item(gpu, forest.words, [=] __device__(Point item) {
    const Word here = forest.word(item.x, item.y);
    const Word above = forest.word(item.x, item.y - 1);
    const Word straight = here & above;
    unite_upwards(forest, item, straight & ~(straight << 1), 0);
    if (connectivity == Connectivity::four) return;
    const Word left = above << 1 | forest.word(item.x - 1, item.y - 1) >> (word_bits - 1);
    const Word right = above >> 1 | forest.word(item.x + 1, item.y - 1) << (word_bits - 1);
    unite_upwards(forest, item, here & ~above & left, -1);
    unite_upwards(forest, item, here & ~above & right, 1);
  });
  for_each_item(gpu, forest.words, [=] __device__(Point item) {
    const int first = forest.runs_before[item.y * forest.words.width + item.x];
    const int end = first + bits::ones(forest.starts(item.x, item.y));
    for (int run = first; run < end; ++run) forest.root[run] = find_root(forest.root, run);
  });
}

}  // namespace

RunForest grow_forest(const ConstView& mask, bool value, Connectivity connectivity, Gpu& gpu) {
  const Size words{divide_up(mask.width(), word_bits), mask.height()};
  RunForest forest{.mask = mask,
                   .flip = value ? 0 : ~Word{0},
                   .words = words,
                   .most_runs = static_cast<int>(divide_up(mask.width(), 2) * mask.height()),
                   .run_count = gpu.array<int>(1).data(),
                   .runs_before = gpu.array<int>(words.pixels()).data()};
  const auto columns = static_cast<int>(words.width);
  number_items(
      gpu, {static_cast<int>(words.pixels())},
      [=] __device__(int word) {
        return bits::ones(forest.starts(word % columns, word / columns));
      },
      forest.runs_before, forest.run_count);
  if (forest.most_runs > most_runs_unseen) gpu.download(forest.run_count, {&forest.most_runs, 1});
  forest.root = gpu.array<int>(forest.most_runs).data();
  link_runs(forest, connectivity, gpu);
  return forest;
}

RunComponents find_run_components(const ConstView& mask, bool value, Connectivity connectivity,
                                  Gpu& gpu, Scratch& scratch) {
  const RunForest forest = grow_forest(mask, value, connectivity, gpu);
  Run* runs = gpu.array<Run>(forest.most_runs).data();
  for_each_item(gpu, forest.words, [=] __device__(Point item) {
    const Word starts = forest.starts(item.x, item.y);
    const Word goes_on = forest.word(item.x + 1, item.y) << (word_bits - 1);
    forest.for_each_stretch(item, [&](int run, Word stretch, const Run& pixels) {
      if ((stretch & goes_on) == 0) runs[run].end = pixels.end;
      if ((stretch & starts) == 0) return;
      runs[run].y = pixels.y;
      runs[run].begin = pixels.begin;
    });
  });
  int count = 0;
  gpu.download(forest.run_count, {&count, 1});
  const auto found = scratch.array<Run>(count);
  const auto component = scratch.array<std::int32_t>(count);
  gpu.download(runs, found);
  gpu.download(forest.root, component);
  return {found, component, number_sets(component)};
}

}  // namespace tilewave::detail::cuda
