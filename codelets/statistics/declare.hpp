#pragma once

#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/statistics/kernels.hpp"

namespace tilewave::detail {

/// A statistic of any image. `build` gets a mask as `uint8`.
inline Declaration of_samples(std::string name, std::string summary,
                              std::vector<Parameter> parameters,
                              const std::function<Node(const Call&)>& build) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {{"image"}},
          .parameters = std::move(parameters),
          .cost = per_byte(0.5),
          .build = [build](const Call& call) {
            if (!call.image().format().is_binary()) return build(call);
            return call.again({cast(call.image(), SampleType::uint8)});
          }};
}

inline double value_of_key(SampleType type, double key) {
  // Adding zero takes the sign off a zero.
  return visit_sample_type(
      type, [key]<class T>(T) { return value_of<T>(static_cast<Key<T>>(key)) + 0.0; });
}

}  // namespace tilewave::detail
