#include "tilewave/codelets/network/network.hpp"

// C++20 has no #embed.
asm(".pushsection .rodata\n"
    "tilewave_nuclei_model_begin: .incbin \"" TILEWAVE_NUCLEI_MODEL
    "\"\n"
    "tilewave_nuclei_model_end:\n"
    ".popsection");

extern "C" {
[[gnu::visibility("hidden")]] extern const std::byte tilewave_nuclei_model_begin[];
[[gnu::visibility("hidden")]] extern const std::byte tilewave_nuclei_model_end[];
}

namespace tilewave {

Resource nuclei_model() {
  static const Resource model("the built-in model",
                              {+tilewave_nuclei_model_begin, +tilewave_nuclei_model_end});
  return model;
}

}  // namespace tilewave
