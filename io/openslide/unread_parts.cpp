#include "tilewave/io/openslide/unread_parts.hpp"

#include <fmt/core.h>

#include <charconv>
#include <pugixml.hpp>
#include <set>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/tiff/page.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

Index count_in(std::string_view text) {
  Index count = 1;
  std::from_chars(text.begin(), text.end(), count);
  return count;
}

template <class T>
T value_at(const InputFile& file, Index offset) {
  T value{};
  file.read(offset, std::as_writable_bytes(std::span(&value, 1)));
  return value;
}

/// NDPI is little-endian TIFF, but for 64-bit links between its directories, which libtiff cannot
/// follow beyond 4 GB.
Index planes_of_ndpi(const fs::path& path) {
  constexpr std::uint16_t z_offset_tag = 65424;
  constexpr std::uint16_t lens_tag = 65421;
  const InputFile file(path);
  std::set<std::int32_t> heights;
  auto directory = value_at<Index>(file, 4);
  for (Index page = 0; directory > 0 && directory < file.size() && page < most_pages; ++page) {
    const Index end = directory + 2 + 12 * Index{value_at<std::uint16_t>(file, directory)};
    float lens = 0;
    std::int32_t height = 0;
    for (Index entry = directory + 2; entry < end; entry += 12) {
      const auto tag = value_at<std::uint16_t>(file, entry);
      if (tag == lens_tag) lens = value_at<float>(file, entry + 8);
      if (tag == z_offset_tag) height = value_at<std::int32_t>(file, entry + 8);
    }
    if (lens > 0) heights.insert(height);  // The macro image and the map have none.
    directory = value_at<Index>(file, end);
  }
  return std::ssize(heights);
}

UnreadParts unread_in_leica(const fs::path& path) {
  pugi::xml_document document;
  document.load_string(read_page(TiffHandle(path)).description.c_str());
  std::set<int> planes;
  for (const auto& found : document.select_nodes("//*[local-name()='dimension']"))
    planes.insert(found.node().attribute("z").as_int());
  const char* other_light = "//*[local-name()='illuminationSource'][. != 'brightfield']";
  return {std::ssize(planes), !document.select_node(other_light).node().empty()};
}

/// Each of a MIRAX file's hierarchies has a name and a count.
Index planes_of_mirax(const std::function<std::string_view(const char*)>& property) {
  for (int hierarchy = 0;; ++hierarchy) {
    const auto entry = [&](const char* field) {
      return property(fmt::format("mirax.HIERARCHICAL.HIER_{}_{}", hierarchy, field).c_str());
    };
    if (entry("NAME").empty()) return 1;
    if (entry("NAME") == "Microscope focus level") return count_in(entry("COUNT"));
  }
}

}  // namespace

UnreadParts unread_parts(const fs::path& path,
                         const std::function<std::string_view(const char*)>& property) {
  const std::string_view vendor = property("openslide.vendor");
  if (vendor == "leica") return unread_in_leica(path);
  if (vendor == "mirax")
    return {planes_of_mirax(property),
            property("mirax.GENERAL.SLIDE_TYPE") == "SLIDE_TYPE_FLUORESCENCE"};
  if (vendor == "ventana") return {count_in(property("ventana.Z-layers"))};
  if (vendor == "dicom")
    return {count_in(property("dicom.TotalPixelMatrixFocalPlanes")),
            count_in(property("dicom.NumberOfOpticalPaths")) > 1};
  if (vendor != "hamamatsu") return {};
  const std::string_view layers = property("hamamatsu.NoLayers");
  const bool is_ndpi = value_at<std::uint32_t>(InputFile(path), 0) == 0x002a4949;
  return {is_ndpi ? planes_of_ndpi(path) : count_in(layers)};
}

}  // namespace tilewave::detail
