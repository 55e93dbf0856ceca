#pragma once

#include "tilewave/core/cuda/available.hpp"
#include "tilewave/graph/operation.hpp"

/// Inputs and parameters that many declarations share.
namespace tilewave::detail {

inline std::vector<SampleType> numeric_types() {
  return {SampleType::uint8, SampleType::uint16, SampleType::int16, SampleType::int32,
          SampleType::float32};
}

inline InputRule mask_input(std::string name = "mask") {
  return {std::move(name), {SampleType::binary}};
}

inline InputRule grey_input(std::string name = "image") {
  return {std::move(name), numeric_types(), 1};
}

inline InputRule rgb_input(std::string name = "image") {
  return {std::move(name), {SampleType::uint8}, 3};
}

inline InputRule statistic_input(std::string name) {
  return {.name = std::move(name), .kind = NodeKind::statistic};
}

inline InputRule objects_input() { return {.name = "objects", .kind = NodeKind::objects}; }

inline Parameter connectivity_parameter(Connectivity fallback, const std::string& of_what) {
  return {.name = "connectivity",
          .help = "of " + of_what + ": 4 joins pixels by their sides, 8 also by their corners",
          .fallback = fallback,
          .choices = {"4", "8"}};
}

inline Connectivity connectivity_of(const Call& call) {
  return call.text("connectivity") == "4" ? Connectivity::four : Connectivity::eight;
}

inline Parameter at_least_parameter() {
  return {"min-area", "the smallest area that is kept, in pixels", 0, 0};
}

inline Parameter below_parameter() {
  return {"max-area", "from this area on, none is kept", std::numeric_limits<double>::infinity(),
          0};
}

/// Tests an area against those two parameters.
inline ComponentTest area_test(const Call& call) {
  const ComponentTest test{call.number("min-area"), call.number("max-area")};
  if (test.area_below <= test.area_at_least) call.refuse("max-area must be above min-area");
  return test;
}

}  // namespace tilewave::detail
