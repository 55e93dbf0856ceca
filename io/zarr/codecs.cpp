#include "tilewave/io/zarr/codecs.hpp"

#include <blosc.h>
#include <libdeflate.h>
#include <zstd.h>

#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>
#include <map>
#include <memory>

#include "tilewave/core/error.hpp"

namespace tilewave::detail {
namespace {

/// Gives how many bytes it has made, or more than there is room for if it fails.
using Decode = std::size_t (*)(ConstBytes from, Bytes to);
constexpr std::size_t failed = SIZE_MAX;

std::size_t from_blosc(ConstBytes from, Bytes to) {
  std::size_t size = 0;
  if (blosc_cbuffer_validate(from.data(), from.size(), &size) != 0) return failed;
  const int made = blosc_decompress_ctx(from.data(), to.data(), to.size(), 1);
  return made > 0 ? static_cast<std::size_t>(made) : failed;
}

std::size_t from_zstd(ConstBytes from, Bytes to) {
  const std::size_t made = ZSTD_decompress(to.data(), to.size(), from.data(), from.size());
  return ZSTD_isError(made) != 0 ? failed : made;
}

template <auto Inflate>
std::size_t inflated(ConstBytes from, Bytes to) {
  thread_local const std::unique_ptr<libdeflate_decompressor,
                                     decltype(&libdeflate_free_decompressor)>
      inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  std::size_t made = 0;
  const auto result =
      Inflate(inflater.get(), from.data(), from.size(), to.data(), to.size(), &made);
  return result == LIBDEFLATE_SUCCESS ? made : failed;
}

std::size_t without_checksum(ConstBytes from, Bytes to) {
  if (from.size() < 4 || from.size() - 4 > to.size()) return failed;
  const std::size_t size = from.size() - 4;
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> castagnoli;
  castagnoli.process_bytes(from.data(), size);
  std::copy_n(from.begin(), size, to.begin());
  const auto* stored = reinterpret_cast<const unsigned char*>(&from[size]);
  return castagnoli.checksum() == boost::endian::load_little_u32(stored) ? size : failed;
}

const std::map<std::string, Decode> decoders{{"blosc", from_blosc},
                                             {"zstd", from_zstd},
                                             {"gzip", inflated<libdeflate_gzip_decompress>},
                                             {"zlib", inflated<libdeflate_zlib_decompress>},
                                             {"crc32c", without_checksum}};

}  // namespace

bool is_known_codec(const std::string& name) { return decoders.contains(name); }

std::vector<std::byte> decode_by(const std::string& codec, ConstBytes bytes, std::size_t most) {
  std::vector<std::byte> plain(most);
  const std::size_t made = decoders.at(codec)(bytes, plain);
  if (made > most) throw Error(codec + " finds it damaged");
  plain.resize(made);
  return plain;
}

std::vector<std::byte> encode_by_blosc(ConstBytes bytes, std::size_t sample_bytes) {
  std::vector<std::byte> packed(bytes.size() + BLOSC_MAX_OVERHEAD);
  const int made =
      blosc_compress_ctx(blosc_level, BLOSC_SHUFFLE, sample_bytes, bytes.size(), bytes.data(),
                         packed.data(), packed.size(), blosc_compressor, 0, 1);
  if (made <= 0) throw Error("Blosc cannot compress; install one that has Zstandard");
  packed.resize(made);
  return packed;
}

}  // namespace tilewave::detail
