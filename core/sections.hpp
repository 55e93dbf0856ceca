#pragma once

#include <cstddef>
#include <cstring>
#include <iterator>
#include <span>
#include <vector>

#include "tilewave/core/error.hpp"
#include "tilewave/core/geometry/geometry.hpp"

/// Several arrays of plain values in one block of bytes: each is its length, then its contents,
/// padded to eight bytes.
namespace tilewave::detail {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

template <class... Arrays>
Index sections_size(const Arrays&... arrays) {
  return (... + (8 + round_up(static_cast<Index>(std::span(arrays).size_bytes()), 8)));
}

template <class... Arrays>
void write_sections(Bytes block, const Arrays&... arrays) {
  std::byte* next = block.data();
  for (const ConstBytes array : {ConstBytes(std::as_bytes(std::span(arrays)))...}) {
    const auto size = static_cast<Index>(array.size());
    std::memcpy(next, &size, 8);
    std::fill(std::copy(array.begin(), array.end(), next + 8), next + 8 + round_up(size, 8),
              std::byte{});
    next += 8 + round_up(size, 8);
  }
}

template <class... Arrays>
std::vector<std::byte> as_sections(const Arrays&... arrays) {
  std::vector<std::byte> block(sections_size(arrays...));
  write_sections(block, arrays...);
  return block;
}

/// A block without bytes reads as any number of empty arrays.
class SectionReader {
 public:
  explicit SectionReader(ConstBytes block) : rest_(block) {}

  template <class T>
  std::span<const T> next() {
    if (rest_.empty()) return {};
    Index size = 0;
    std::memcpy(&size, rest_.data(), 8);
    ensure(size >= 0 && size + 8 <= std::ssize(rest_), "a section overruns its block");
    const auto* values = reinterpret_cast<const T*>(rest_.data() + 8);
    rest_ = rest_.subspan(8 + round_up(size, 8));
    return {values, size / sizeof(T)};
  }

 private:
  ConstBytes rest_;
};

}  // namespace tilewave::detail
