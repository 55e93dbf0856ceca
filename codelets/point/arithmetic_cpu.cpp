#include "tilewave/codelets/functors/loop_hints.hpp"
#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/point/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

/// With one input, both samples are its.
template <class T, class Function>
void map_samples(const KernelCall& call, const Function& given) {
  constexpr Index cache_line = 64;
  constexpr Index chunk_bytes = 4 * cache_line;
  constexpr Index chunk = chunk_bytes / sizeof(T);
  vectorised([&] {
    const Function function = given;
    const Index count = call.output.width() * call.output.format.channels;
    for_each_row(call.output, [&](Index y, Index z) {
      const T* a = call.inputs.front().row<T>(y, z);
      const T* b = call.inputs.back().row<T>(y, z);
      T* result = call.output.row<T>(y, z);
      const auto map = [&](Index first, Index length) {
        TILEWAVE_INDEPENDENT_STEPS
        for (Index x = first; x < first + length; ++x) result[x] = function(a[x], b[x]);
      };
      // A chain would else wait for memory in its first and last steps, and leave it idle between.
      const auto* next_a = reinterpret_cast<const std::byte*>(a) + call.inputs.front().row_stride;
      const auto* next_result = reinterpret_cast<const std::byte*>(result) + call.output.row_stride;
      Index x = 0;
      for (; x + chunk <= count; x += chunk) {
        for (Index line = 0; line < chunk_bytes; line += cache_line) {
          __builtin_prefetch(next_a + x * sizeof(T) + line, 0, 2);
          __builtin_prefetch(next_result + x * sizeof(T) + line, 1, 2);
        }
        map(x, chunk);
      }
      map(x, count - x);
    });
  });
}

}  // namespace

void calculate(const Calculation& calculation, const KernelCall& call) {
  visit_sample_type(call.output.format.type, [&]<class T>(T) {
    visit_calculation<T>(calculation,
                         [&](const auto& function) { map_samples<T>(call, function); });
  });
}

}  // namespace tilewave::detail::cpu
