// The workflow of from_python.py. Prints its seconds.

#include <fmt/core.h>
#include <sys/mman.h>

#include <chrono>
#include <tilewave/tilewave.hpp>

namespace tw = tilewave;

namespace {

/// In huge pages, as NumPy asks for.
tw::View allocate(tw::Size size) {
  const auto bytes = static_cast<std::size_t>(size.pixels());
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return tw::View::packed(static_cast<std::byte*>(memory), tw::Box::of(size), tw::grey_format);
}

}  // namespace

int main() try {
  tw::Runtime runtime;
  const tw::View pixels = allocate({32768, 32768});
  for (tw::Index y = 0; y < pixels.height(); ++y) {
    for (tw::Index x = 0; x < pixels.width(); ++x) pixels.row<std::uint8_t>(y)[x] = x % 251;
  }
  const auto start = std::chrono::steady_clock::now();
  tw::Workflow flow;
  flow.collect_into(tw::gaussian(flow.read(tw::view_source(pixels)) + 3, 2),
                    allocate(pixels.box.size()));
  runtime.run(flow);
  fmt::print("{}\n",
             std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
