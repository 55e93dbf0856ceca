#include "tilewave/io/files/signature.hpp"

#include <array>

#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {

Signature signature_of(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  const InputFile file(path);
  if (file.size() == 0) fail_on(path, "the file is empty", copy_again);
  std::array<char, 132> start{};
  file.read(0, std::as_writable_bytes(std::span(start).first(std::min<Index>(132, file.size()))));
  const std::string_view magic(start.data(), start.size());
  // A DICOM slide may be a TIFF file too.
  if (magic.ends_with("DICM")) return Signature::dicom;
  if (magic.starts_with("\x89PNG")) return Signature::png;
  if (magic.starts_with("\xff\xd8\xff")) return Signature::jpeg;
  for (const std::string_view tiff : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (magic.starts_with(tiff)) return Signature::tiff;
  }
  return Signature::unknown;
}

}  // namespace tilewave::detail
