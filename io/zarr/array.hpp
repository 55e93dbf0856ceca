#pragma once

#include <filesystem>
#include <optional>

#include "tilewave/core/pixels/pixel.hpp"
#include "tilewave/io/zarr/metadata.hpp"

namespace tilewave::detail {

class DamagedChunk : public Error {
 public:
  using Error::Error;
};

/// An array of Zarr 2 or 3, with any number of axes.
class ZarrArray {
 public:
  using Shape = std::vector<Index>;

  /// Throws an `Error` for what cannot be read, and JSON's own for a field of the wrong type.
  explicit ZarrArray(std::filesystem::path directory);

  const Shape& shape() const { return shape_; }
  /// Of what is decoded at once: in a sharded array, an inner chunk.
  const Shape& chunk() const { return chunk_; }
  /// How many samples of a chunk lie between two neighbours along each axis.
  const Shape& strides() const { return strides_; }
  SampleType type() const;
  double fill_value() const { return fill_value_; }

  /// Its samples as `type()`, or nothing if it is not stored. May throw `DamagedChunk`.
  std::optional<std::vector<std::byte>> read_chunk(const Shape& cell) const;

 private:
  struct Sharding {
    Shape chunks;  ///< In a shard, along each axis.
    bool has_index_first = false;
    bool has_checksum = false;
  };

  void read_version_2(const nlohmann::json& stated);
  void read_version_3(const nlohmann::json& stated);
  void read_codecs(const nlohmann::json& codecs, std::vector<std::size_t>& order);
  void lay_out(const std::vector<std::size_t>& order);
  [[noreturn]] void refuse(const std::string& cause) const;
  std::filesystem::path file_of(Shape cell) const;
  std::optional<std::vector<std::byte>> stored_bytes(const Shape& cell) const;
  std::vector<std::byte> converted(std::vector<std::byte> bytes) const;

  std::filesystem::path directory_;
  Shape shape_, chunk_, strides_;
  std::size_t chunk_samples_ = 1;
  std::string stored_type_;  ///< As NumPy spells it, such as "u2".
  bool is_big_endian_ = false;
  double fill_value_ = 0;
  std::string key_prefix_;
  std::string separator_;
  std::vector<std::string> codecs_;  ///< In the order in which they were applied.
  std::optional<Sharding> sharding_;
};

}  // namespace tilewave::detail
