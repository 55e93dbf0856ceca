#include "tilewave/io/format.hpp"

#include <fmt/ranges.h>

#include <set>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/gzip.hpp"
#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;

std::vector<const FormatDeclaration*>& registry() {
  static std::vector<const FormatDeclaration*> all;
  return all;
}

bool has_suffix_of(const FormatDeclaration& format, const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  return std::any_of(format.suffixes.begin(), format.suffixes.end(),
                     [&](const std::string& suffix) { return name.ends_with(suffix); });
}

template <class Sink>
std::string suffixes_with(Sink FormatDeclaration::*sink) {
  std::vector<std::string> all;
  for (const FormatDeclaration* format : formats()) {
    if (format->*sink) all.insert(all.end(), format->suffixes.begin(), format->suffixes.end());
  }
  return fmt::format("{} or {}", fmt::join(all.begin(), all.end() - 1, ", "), all.back());
}

}  // namespace

Format::Format(FormatDeclaration declaration) : declaration_(std::move(declaration)) {
  registry().push_back(&declaration_);
}

Format::~Format() { std::erase(registry(), &declaration_); }

std::vector<const FormatDeclaration*> formats() {
  std::vector<const FormatDeclaration*> sorted = registry();
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const auto* a, const auto* b) { return a->name < b->name; });
  return sorted;
}

std::string suffixes_of_written_images() { return suffixes_with(&FormatDeclaration::write_image); }
std::string suffixes_of_written_tables() { return suffixes_with(&FormatDeclaration::write_table); }

ImageSink image_sink_for(const fs::path& path, const ImageInfo& image,
                         const ImageOptions& options) {
  for (const FormatDeclaration* format : formats()) {
    if (format->write_image && has_suffix_of(*format, path))
      return format->write_image(path, image, options);
  }
  throw UsageError(fmt::format("{}: an image's name must end in {}", path.string(),
                               suffixes_of_written_images()));
}

TableSink table_sink_for(const fs::path& path, const TableLayout& table) {
  for (const FormatDeclaration* format : formats()) {
    if (format->write_table &&
        has_suffix_of(*format, detail::is_gzip_path(path) ? path.stem() : path))
      return format->write_table(table);
  }
  throw UsageError(fmt::format("{}: a table's name must end in {}, and .gz if wanted",
                               path.string(), suffixes_of_written_tables()));
}

bool seems_a_slide(const fs::path& file) {
  // These are not read, and had better fail aloud than be passed over.
  static const std::set<std::string> foreign{".vsi", ".nd2", ".lif",  ".kfb", ".isyntax",
                                             ".jp2", ".bmp", ".webp", ".gif"};
  if (foreign.contains(extension_of(file))) return true;
  if (file.filename() == "DICOMDIR") return false;
  std::vector<const FormatDeclaration*> all = formats();
  std::erase_if(
      all, [](const FormatDeclaration* format) { return !format->open || !format->holds_slides; });
  const bool is_tree = is_zarr(file);
  try {
    return std::any_of(all.begin(), all.end(),
                       [&](const auto* format) { return has_suffix_of(*format, file); }) ||
           std::any_of(all.begin(), all.end(), [&](const auto* format) {
             return format->is_directory == is_tree && format->recognises(file);
           });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tilewave
