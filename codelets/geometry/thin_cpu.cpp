#include "tilewave/codelets/geometry/kernels.hpp"

namespace tilewave::detail::cpu {

void thin_out(Index step, const KernelCall& call) {
  const Index bytes = call.output.format.pixel_bytes();
  for_each_row(call.output, [&](Index y, Index z) {
    for (Index x = 0; x < call.output.width(); ++x) {
      std::copy_n(call.inputs[0].row<std::byte>(y * step, z) + x * step * bytes, bytes,
                  call.output.row<std::byte>(y, z) + x * bytes);
    }
  });
}

}  // namespace tilewave::detail::cpu
