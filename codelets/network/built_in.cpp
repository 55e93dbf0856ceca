#include "tilewave/codelets/network/network.hpp"

// C++20 has no #embed.
asm(".pushsection .rodata\n"
    "tilewave_nuclei_model: .incbin \"" TILEWAVE_WEIGHTS
    "/nuclei.safetensors\"\n"
    "tilewave_fluorescence_model: .incbin \"" TILEWAVE_WEIGHTS
    "/fluorescence.safetensors\"\n"
    "tilewave_end_of_models:\n"
    ".popsection");

extern "C" {
[[gnu::visibility("hidden")]] extern const std::byte tilewave_nuclei_model[];
[[gnu::visibility("hidden")]] extern const std::byte tilewave_fluorescence_model[];
[[gnu::visibility("hidden")]] extern const std::byte tilewave_end_of_models[];
}

namespace tilewave {

Resource nuclei_model() {
  static const Resource model("the built-in model",
                              {+tilewave_nuclei_model, +tilewave_fluorescence_model});
  return model;
}

Resource fluorescence_model() {
  static const Resource model("the built-in model for fluorescence",
                              {+tilewave_fluorescence_model, +tilewave_end_of_models});
  return model;
}

}  // namespace tilewave
