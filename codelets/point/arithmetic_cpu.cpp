#include "tilewave/codelets/functors/vectorised.hpp"
#include "tilewave/codelets/point/kernels.hpp"

namespace tilewave::detail::cpu {
namespace {

/// With one input, both samples are its.
template <class T, class Function>
void map_samples(const KernelCall& call, const Function& given) {
  vectorised([&] {
    const Function function = given;
    const Index count = call.output.width() * call.output.format.channels;
    for_each_row(call.output, [&](Index y, Index z) {
      const T* a = call.inputs.front().row<T>(y, z);
      const T* b = call.inputs.back().row<T>(y, z);
      T* result = call.output.row<T>(y, z);
#pragma GCC ivdep
      for (Index x = 0; x < count; ++x) result[x] = function(a[x], b[x]);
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
