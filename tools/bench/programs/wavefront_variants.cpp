// Times ways to reconstruct one tile on one core: those of Gomes and Teodoro (2015), and ours.
// The marker is the opening of the inverted red channel, as in the morphological recipe.

#include <fmt/core.h>
#include <hwy/highway.h>

#include <chrono>
#include <queue>

#include "tilewave/codelets/wavefront/kernels.hpp"
#include "tilewave/tilewave.hpp"

namespace {

using namespace tilewave;
namespace hn = hwy::HWY_NAMESPACE;

/// An image with a border of zeros, so that no variant needs to test for it.
template <class T>
struct Problem {
  Problem(const Raster& marker, const Raster& limit)
      : stride(static_cast<int>(marker.size().width) + 2),
        around{-stride - 1, -stride, -stride + 1, -1, 1, stride - 1, stride, stride + 1},
        state(stride * (marker.size().height + 2)),
        mask(state.size()) {
    for (Index y = 0; y < marker.size().height; ++y) {
      std::copy_n(marker.view().row<std::uint8_t>(y), stride - 2, &state[(y + 1) * stride + 1]);
      std::copy_n(limit.view().row<std::uint8_t>(y), stride - 2, &mask[(y + 1) * stride + 1]);
    }
  }

  bool can_raise(int from, int to) const { return state[to] < std::min(state[from], mask[to]); }

  /// The two raster scans that all of the paper's variants begin with. Gives the active pixels.
  std::vector<int> scan() {
    const auto pull = [&](int at, int first) {
      T value = state[at];
      for (int index = first; index < first + 4; ++index)
        value = std::max(value, state[at + around[index]]);
      state[at] = std::min(value, mask[at]);
    };
    const int end = static_cast<int>(state.size()) - stride - 1;
    std::vector<int> active;
    for (int at = stride + 1; at < end; ++at) pull(at, 0);
    for (int at = end - 1; at > stride; --at) {
      pull(at, 4);
      if (std::any_of(around.begin() + 4, around.end(),
                      [&](int away) { return can_raise(at, at + away); }))
        active.push_back(at);
    }
    return active;
  }

  template <class Push>
  void spread_from(int at, Push push) {
    for (const int away : around) {
      if (!can_raise(at, at + away)) continue;
      state[at + away] = std::min(state[at], mask[at + away]);
      push(at + away);
    }
  }

  int stride;
  std::array<int, 8> around;
  std::vector<T> state;
  std::vector<T> mask;
};

void by_fifo(Problem<std::uint8_t>& problem) {
  std::vector<int> next;
  for (std::vector<int> front = problem.scan(); !front.empty(); front.swap(next)) {
    next.clear();
    for (const int at : front) problem.spread_from(at, [&](int raised) { next.push_back(raised); });
  }
}

void by_heap(Problem<std::uint8_t>& problem) {
  std::priority_queue<std::pair<std::uint8_t, int>> heap;
  const auto push = [&](int at) { heap.emplace(problem.state[at], at); };
  for (const int at : problem.scan()) push(at);
  while (!heap.empty()) {
    const auto [value, at] = heap.top();
    heap.pop();
    if (value == problem.state[at]) problem.spread_from(at, push);
  }
}

/// Identifies the receivers, then lets each pull. A vector holds a pixel's neighbours, which are
/// gathered, and so take 32 bits each.
void in_two_phases(Problem<std::int32_t>& problem) {
  const hn::CappedTag<std::int32_t, 8> tag;
  std::int32_t* state = problem.state.data();
  const std::int32_t* mask = problem.mask.data();
  std::vector<int> receivers;
  for (std::vector<int> front = problem.scan(); !front.empty();) {
    receivers.resize(std::max(receivers.size(), 8 * front.size() + 8));
    std::size_t count = 0;
    for (const int at : front) {
      for (std::size_t first = 0; first < 8; first += hn::Lanes(tag)) {
        const auto places = hn::LoadU(tag, &problem.around[first]) + hn::Set(tag, at);
        const auto allowed = hn::Min(hn::Set(tag, state[at]), hn::GatherIndex(tag, mask, places));
        count += hn::CompressStore(places, hn::GatherIndex(tag, state, places) < allowed, tag,
                                   &receivers[count]);
      }
    }
    front.clear();
    for (const int at : std::span(receivers).first(count)) {
      auto highest = hn::Zero(tag);
      for (std::size_t first = 0; first < 8; first += hn::Lanes(tag)) {
        highest = hn::Max(highest,
                          hn::GatherIndex(tag, state + at, hn::LoadU(tag, &problem.around[first])));
      }
      const std::int32_t value = std::min(mask[at], hn::GetLane(hn::MaxOfLanes(tag, highest)));
      if (value <= state[at]) continue;
      state[at] = value;
      front.push_back(at);
    }
  }
}

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class T>
double time_variant(void (*variant)(Problem<T>&), const Raster& marker, const Raster& mask,
                    const Raster& expected) {
  Problem<T> problem(marker, mask);
  const double seconds = seconds_of([&] { variant(problem); });
  if (problem.state != Problem<T>(expected, mask).state)
    throw Error("a variant's result differs from the library's");
  return seconds;
}

void compare(const Raster& marker, const Raster& mask, int percent) {
  Raster result(mask.size(), grey_format);
  Scratch scratch;
  const std::array inputs{marker.view(), mask.view()};
  std::array<std::vector<double>, 4> times;
  for (int turn = 0; turn < 3; ++turn) {
    times[0].push_back(seconds_of([&] {
      const Scratch::Scope scope(scratch);  // As a worker does, it uses the same memory again.
      detail::cpu::reconstruct(Connectivity::eight, {inputs, result.view(), {}, scratch});
    }));
    times[1].push_back(time_variant(by_fifo, marker, mask, result));
    times[2].push_back(time_variant(in_two_phases, marker, mask, result));
    times[3].push_back(time_variant(by_heap, marker, mask, result));
  }
  fmt::print("| {}% |", percent);
  for (std::vector<double>& turns : times) {
    std::sort(turns.begin(), turns.end());
    fmt::print(" {:.1f} |", 1e9 * turns[1] / static_cast<double>(mask.size().pixels()));
  }
  fmt::print("\n");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw UsageError("usage: tilewave_wavefront_variants IMAGE-FULL-OF-TISSUE");
  Runtime runtime(argc, argv);
  fmt::print("ns per pixel, with {} for the two phases\n", hwy::TargetName(HWY_STATIC_TARGET));
  fmt::print("| Tissue | Tilewave | FIFO | Two phases | Priority queue |\n");
  for (int quarters = 1; quarters <= 4; ++quarters) {
    Workflow flow;
    Raster cells({4, 1}, binary_format);
    for (Index cell = 0; cell < quarters; ++cell) cells.set({cell, 0}, 1);
    const Image dark =
        keep_where(invert(channel(flow.read(argv[1]), 0)), flow.read(memory_source(cells)), 12);
    const auto marker = flow.collect(open(dark, octagon(9)));
    const auto mask = flow.collect(dark);
    runtime.run(flow);
    compare(marker.get(), mask.get(), 25 * quarters);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
