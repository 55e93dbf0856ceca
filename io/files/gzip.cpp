#include "tilewave/io/files/gzip.hpp"

#include <libdeflate.h>

#include <memory>

#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {

bool is_gzip_path(const std::filesystem::path& path) { return extension_of(path) == ".gz"; }

std::string gzip(std::string_view text) {
  constexpr int level = 2;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string bytes(libdeflate_gzip_compress_bound(compressor.get(), text.size()), '\0');
  bytes.resize(libdeflate_gzip_compress(compressor.get(), text.data(), text.size(), bytes.data(),
                                        bytes.size()));
  return bytes;
}

}  // namespace tilewave::detail
