#include "tilewave/core/cuda/run_forest.cuh"
#include "tilewave/graph/lowering/components/components_cuda.hpp"

namespace tilewave::detail::cuda {
namespace {

/// The arrays have an entry for each run, which counts for those that are roots.
struct Forest {
  RunForest runs;
  ComponentFacts* facts;
  int* place_in_summary;
  int* summary_size;

  __device__ bool is_in_summary(int run) const {
    return runs.root[run] == run && facts[run].touches_a_side_of(runs.mask.box);
  }
};

/// Most pieces of a large component would change nothing, and would all wait for one address.
__device__ void add_piece(ComponentFacts& facts, const Run& piece, bool seeded) {
  const volatile ComponentFacts& latest = facts;
  atomicAdd(reinterpret_cast<AtomicWord*>(&facts.area), piece.length());
  if (piece.begin < latest.left) atomicMin(&facts.left, piece.begin);
  if (piece.end > latest.right) atomicMax(&facts.right, piece.end);
  if (piece.y >= latest.bottom) atomicMax(&facts.bottom, piece.y + 1);
  if (seeded) facts.seeded = 1;
}

Forest gather_facts(const ComponentSource& source, Gpu& gpu) {
  const RunForest runs = grow_forest(source.mask, source.value, source.connectivity, gpu);
  const Forest forest{runs, gpu.array<ComponentFacts>(runs.most_runs).data(),
                      gpu.array<int>(runs.most_runs).data(), gpu.array<int>(1).data()};
  for_each_item(gpu, runs.words, [=] __device__(Point item) {
    const Word starts = forest.runs.starts(item.x, item.y);
    forest.runs.for_each_stretch(item, [&](int run, Word stretch, const Run& piece) {
      if (forest.runs.root[run] != run || (stretch & starts) == 0) return;
      forest.facts[run] = {.first = raster_key(piece.first())};
    });
  });
  const ConstView seeds = source.seeds;
  for_each_item(gpu, runs.words, [=] __device__(Point item) {
    const Word seeded = seeds.data != nullptr ? seeds.row<Word>(item.y)[item.x] : 0;
    forest.runs.for_each_stretch(item, [&](int run, Word stretch, const Run& piece) {
      add_piece(forest.facts[forest.runs.root[run]], piece, (stretch & seeded) != 0);
    });
  });
  number_items(
      gpu, {.on_gpu = runs.run_count},
      [=] __device__(int run) { return forest.is_in_summary(run) ? 1 : 0; },
      forest.place_in_summary, forest.summary_size);
  return forest;
}

constexpr int untouched = -1;

/// For each side, a row of `length` entries: the place in the summary of each pixel's component.
void trace_sides(const Forest& forest, Index length, int* places, ComponentFacts* summary,
                 Gpu& gpu) {
  for_each_item(gpu, {length, 4}, [=] __device__(Point item) {
    const Size size = forest.runs.mask.box.size();
    Point at = item.y == top_side || item.y == bottom_side ? Point{item.x, 0} : Point{0, item.x};
    if (item.y == bottom_side) at.y = size.height - 1;
    if (item.y == right_side) at.x = size.width - 1;
    int& place = places[item.y * length + item.x];
    place = untouched;
    if (at.y >= size.height) return;
    if ((forest.runs.word(at.x / word_bits, at.y) >> at.x % word_bits & 1) == 0) return;
    const int root = forest.runs.root[forest.runs.run_at(at.x, at.y)];
    place = forest.place_in_summary[root];
    summary[place] = forest.facts[root];  // All who write there write the same.
  });
}

}  // namespace

Summary summarise(const ComponentSource& source, Gpu& gpu) {
  const Box& tile = source.mask.box;
  const Index length = std::max(tile.width(), tile.height());
  std::vector<int> places(4 * length);
  int* traced = gpu.array<int>(std::ssize(places)).data();
  ComponentFacts* components = gpu.array<ComponentFacts>(std::ssize(places)).data();
  trace_sides(gather_facts(source, gpu), length, traced, components, gpu);
  gpu.download(traced, std::span(places));

  Summary summary;
  summary.components.resize(*std::max_element(places.begin(), places.end()) + 1);
  gpu.download(components, std::span(summary.components));
  for (const Side side : {top_side, bottom_side, left_side, right_side}) {
    auto at = static_cast<std::int32_t>(side <= bottom_side ? tile.begin.x : tile.begin.y);
    for (const int place : std::span(places).subspan(side * length, length)) {
      if (place != untouched) summary.touch(side, {at, at + 1, place});
      ++at;
    }
  }
  return summary;
}

void filter_components(const ComponentSource& source, std::span<const ComponentFacts> verdicts,
                       const ComponentTest& test, const View& output, Gpu& gpu) {
  const ComponentFacts* whole = gpu.upload(verdicts).data();
  const Forest forest = gather_facts(source, gpu);
  for_each_item(gpu, forest.runs.words, [=] __device__(Point item) {
    Word pixels = forest.runs.mask.row<Word>(item.y)[item.x];
    forest.runs.for_each_stretch(item, [&](int run, Word stretch, const Run& /*piece*/) {
      const int root = forest.runs.root[run];
      const ComponentFacts& facts =
          forest.is_in_summary(root) ? whole[forest.place_in_summary[root]] : forest.facts[root];
      if (!test(facts.component())) pixels ^= stretch;
    });
    output.row<Word>(item.y)[item.x] = pixels;
  });
}

}  // namespace tilewave::detail::cuda
