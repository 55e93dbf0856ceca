#include "tilewave/codelets/lines/bank.hpp"
#include "tilewave/core/cuda/launch.cuh"

namespace tilewave::detail::cuda {

void detect_lines(const BankPtr& bank, const CudaCall& call) {
  for_each_item(
      call.gpu, call.output.box.size(),
      DetectAtPixel{call.inputs[0], call.output, bank->kind, bank->floor,
                    call.gpu.upload<FilterFamily>(bank->families).data(),
                    std::ssize(bank->families), call.gpu.upload<BankTap>(bank->taps).data()});
}

}  // namespace tilewave::detail::cuda
