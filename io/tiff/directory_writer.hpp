#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tilewave/core/geometry/geometry.hpp"

namespace tilewave::detail {

/// Lays out one directory of a little-endian BigTIFF file. libtiff cannot do this for tiles that
/// other processes have already placed in the file.
class DirectoryWriter {
 public:
  static constexpr Index header_bytes = 16;
  static std::string header(Index first_directory);

  void set_shorts(int tag, const std::vector<Index>& values) { set(tag, 3, 2, values); }
  void set_long(int tag, Index value) { set(tag, 4, 4, {value}); }
  void set_offsets(int tag, const std::vector<Index>& values) { set(tag, 16, 8, values); }
  void set_directories(int tag, const std::vector<Index>& offsets) { set(tag, 18, 8, offsets); }
  void set_fraction(int tag, double value);
  void set_text(int tag, const std::string& text);

  /// The directory and its values, to be placed at `offset`. The length is a multiple of eight.
  std::string bytes(Index offset, Index next_directory) const;

 private:
  struct Field {
    int type;
    Index count;
    std::string value;
  };
  void set(int tag, int type, int width, const std::vector<Index>& values);

  std::map<int, Field> fields_;
};

}  // namespace tilewave::detail
