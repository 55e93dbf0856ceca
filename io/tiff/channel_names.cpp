#include "tilewave/io/tiff/channel_names.hpp"

#include <tiffio.h>
#include <unicode/unistr.h>

#include <functional>
#include <pugixml.hpp>
#include <span>

#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

/// The marker's name, and else the dye's.
std::string name_in_qptiff(const TiffPage& page) {
  pugi::xml_document document;
  document.load_string(page.description.c_str());
  for (const char* place : {"Biomarker/Name", "Biomarker", "Name"}) {
    std::string name(
        trimmed(document.document_element().first_element_by_path(place).child_value()));
    if (!name.empty() && name != "None") return name;
  }
  return "";
}

template <class T>
std::span<const T> private_field(TIFF* file, std::uint32_t tag, TIFFDataType type) {
  const TIFFField* field = TIFFFindField(file, tag, type);
  std::uint32_t count = 0;
  T* values = nullptr;
  if (field == nullptr || TIFFFieldReadCount(field) != TIFF_VARIABLE2 ||
      TIFFGetField(file, tag, &count, &values) == 0)
    return {};
  return {values, count};
}

/// One of ImageJ's tags has blocks, and the other their lengths. The first block lists the kinds of
/// the others, each with their number.
std::vector<std::string> labels_in_imagej(const std::filesystem::path& path) {
  const TiffHandle file(path);
  const auto lengths = private_field<std::uint32_t>(file.get(), 50838, TIFF_LONG);
  const auto bytes = private_field<char>(file.get(), 50839, TIFF_BYTE);
  std::vector<std::string_view> blocks;
  std::string_view rest(bytes.data(), bytes.size());
  for (const std::uint32_t length : lengths)
    rest.remove_prefix(blocks.emplace_back(rest.substr(0, length)).size());
  if (blocks.empty()) return {};
  const bool is_big_endian = blocks[0].starts_with("IJIJ");
  std::vector<std::string> labels;
  for (std::size_t entry = 4, block = 1; entry + 8 <= blocks[0].size(); entry += 8) {
    std::size_t count = 0;
    for (std::size_t place = 0; place < 4; ++place)
      count = count << 8 |
              static_cast<std::uint8_t>(blocks[0][entry + 4 + (is_big_endian ? place : 3 - place)]);
    const bool has_labels = blocks[0].substr(entry, 4) == (is_big_endian ? "labl" : "lbal");
    for (; count > 0 && block < blocks.size(); --count, ++block) {
      if (!has_labels) continue;
      std::string label;
      icu::UnicodeString(blocks[block].data(), static_cast<std::int32_t>(blocks[block].size()),
                         is_big_endian ? "UTF-16BE" : "UTF-16LE")
          .toUTF8String(label);
      labels.push_back(label.substr(0, label.find('\n')));
    }
  }
  return labels;
}

/// A label is a plane's. It names a channel only if all that channel's planes have it.
std::vector<std::string> names_in_imagej(const std::filesystem::path& path, Index channels) {
  std::vector<std::string> labels = labels_in_imagej(path);
  if (std::ssize(labels) < channels || labels[0].starts_with("c:") ||
      !std::equal(labels.begin() + channels, labels.end(), labels.begin()))
    return {};
  labels.resize(channels);
  return labels;
}

}  // namespace

std::vector<std::string> channel_names_in(const std::filesystem::path& path, TiffDialect dialect,
                                          const TiffStack& stack,
                                          const std::vector<TiffPage>& planes) {
  std::vector<std::string> names = stack.channel_names;
  if (dialect == TiffDialect::imagej && stack.channels > 1)
    names = names_in_imagej(path, stack.channels);
  if (dialect == TiffDialect::qptiff)
    std::transform(planes.begin(), planes.end(), std::back_inserter(names), name_in_qptiff);
  if (std::ssize(names) != stack.channels * planes[0].samples ||
      std::all_of(names.begin(), names.end(), std::mem_fn(&std::string::empty)))
    return {};
  for (std::size_t index = 0; index < names.size(); ++index)
    names[index] = names[index].empty() ? std::to_string(index) : as_utf8(names[index]);
  return names;
}

}  // namespace tilewave::detail
