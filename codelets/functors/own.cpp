#include "tilewave/codelets/functors/own.hpp"

namespace tilewave::detail {

Declaration declare_own(const std::string& name, const std::vector<PixelFormat>& inputs,
                        const Pattern& pattern) {
  Declaration declaration{.name = name,
                          .build = [pattern](const Call& call) { return call.emit(pattern); },
                          .is_unlisted = true};
  for (const PixelFormat format : inputs) {
    const std::string place = std::to_string(declaration.inputs.size() + 1);
    declaration.inputs.push_back({"input " + place, {format.type}, format.channels});
  }
  return declaration;
}

}  // namespace tilewave::detail
