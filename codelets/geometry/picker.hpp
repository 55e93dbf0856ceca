#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tilewave::detail {

/// Takes the samples at fixed places out of row after row. Those that lie close together move in
/// one shuffle.
class Picker {
 public:
  /// So many bytes may be read beyond a row, and written beyond what is picked.
  static constexpr int slack = 16;

  struct Move {
    std::array<std::uint8_t, slack> shuffle;
    std::int64_t from, to;
  };

  Picker(std::span<const std::int32_t> places, int sample_bytes);

  void pick(const void* row, void* picked) const;

 private:
  std::vector<Move> moves_;
};

}  // namespace tilewave::detail
