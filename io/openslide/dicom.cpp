#include "tilewave/io/openslide/dicom.hpp"

#include <array>
#include <fstream>

namespace tilewave::detail {
namespace {

using Tag = std::array<std::uint16_t, 2>;

constexpr std::uint32_t open_ended = UINT32_MAX;

/// Walks through a file's elements, which in a slide are explicit and little-endian.
class Elements {
 public:
  explicit Elements(const std::filesystem::path& file) {
    std::error_code ignored;
    if (is_regular_file(file, ignored)) stream_.open(file, std::ios::binary);
    stream_.seekg(128);
    is_dicom_ = take<std::array<char, 4>>() == std::array{'D', 'I', 'C', 'M'};
  }

  bool is_dicom() const { return is_dicom_; }

  /// Goes to the value of a later element that is in no sequence, and gives its length.
  std::optional<std::uint32_t> find(Tag wanted) {
    constexpr Tag item{0xfffe, 0xe000};
    for (int depth = 0; is_dicom_ && stream_;) {
      const auto tag = take<Tag>();
      const bool has_type = tag[0] != item[0];
      if (depth == 0 && has_type && tag > wanted) break;
      const std::uint32_t length = has_type ? take_length() : take<std::uint32_t>();
      if (depth == 0 && tag == wanted) return length;
      if (!has_type && tag != item) --depth;
      if (length == open_ended) {
        ++depth;
      } else {
        stream_.seekg(length, std::ios::cur);
      }
    }
    return std::nullopt;
  }

  /// Up to `most` bytes of a value, and goes past it.
  std::string value(std::uint32_t length, std::uint32_t most) {
    std::string bytes(std::min(length, most), '\0');
    stream_.read(bytes.data(), std::ssize(bytes)).seekg(length - std::ssize(bytes), std::ios::cur);
    return bytes;
  }

 private:
  template <class T>
  T take() {
    T value{};
    stream_.read(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  std::uint32_t take_length() {
    constexpr std::string_view long_types = " OB OD OF OL OV OW SQ SV UC UN UR UT UV";
    const auto type = take<std::array<char, 2>>();
    const auto length = take<std::uint16_t>();
    return long_types.find(std::string{' ', type[0], type[1]}) != long_types.npos
               ? take<std::uint32_t>()
               : length;
  }

  std::ifstream stream_;
  bool is_dicom_ = false;
};

}  // namespace

std::optional<std::string> dicom_series(const std::filesystem::path& file) {
  Elements elements(file);
  if (!elements.is_dicom()) return std::nullopt;
  const std::optional<std::uint32_t> length = elements.find({0x0020, 0x000e});
  return length ? elements.value(*length, 64) : file.filename().string();
}

std::vector<std::byte> first_dicom_frame(const std::filesystem::path& file) {
  Elements elements(file);
  if (elements.find({0x7fe0, 0x0010}) != open_ended) return {};
  // The first item is a table of offsets.
  std::string item;
  for (int count = 0; count < 2; ++count)
    item = elements.value(elements.find({0xfffe, 0xe000}).value_or(0), 1 << 20);
  const auto* bytes = reinterpret_cast<const std::byte*>(item.data());
  return {bytes, bytes + item.size()};
}

}  // namespace tilewave::detail
