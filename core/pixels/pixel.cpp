#include "tilewave/core/pixels/pixel.hpp"

#include <fmt/core.h>

#include <array>

namespace tilewave {
namespace {

struct TypeFacts {
  const char* name;
  Index bits;
  double lowest;
  double highest;
};

const TypeFacts& facts_of(SampleType type) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr std::array<TypeFacts, 6> facts{{{"binary", 1, 0, 1},
                                                   {"uint8", 8, 0, UINT8_MAX},
                                                   {"uint16", 16, 0, UINT16_MAX},
                                                   {"int16", 16, INT16_MIN, INT16_MAX},
                                                   {"int32", 32, INT32_MIN, INT32_MAX},
                                                   {"float32", 32, -infinity, infinity}}};
  return facts.at(static_cast<std::size_t>(type));
}

}  // namespace

Index PixelFormat::sample_bits() const { return facts_of(type).bits; }
double lowest_value(SampleType type) { return facts_of(type).lowest; }
double highest_value(SampleType type) { return facts_of(type).highest; }
std::string to_string(SampleType type) { return facts_of(type).name; }

std::string to_string(PixelFormat format) {
  if (format.channels == 1) return to_string(format.type);
  return fmt::format("{} with {} channels", to_string(format.type), format.channels);
}

Pixel::Pixel(PixelFormat format, double value) {
  if (format.is_binary()) {
    bytes_.push_back(value != 0 ? 1 : 0);
    return;
  }
  visit_sample_type(format.type, [&]<class T>(T) {
    const T sample = saturate<T>(value);
    for (int channel = 0; channel < format.channels; ++channel) {
      bytes_.append(reinterpret_cast<const char*>(&sample), sizeof sample);
    }
  });
}

}  // namespace tilewave
