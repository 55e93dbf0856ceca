#pragma once

#include <functional>
#include <variant>

#include "tilewave/core/objects/object.hpp"
#include "tilewave/core/tables/columns.hpp"
#include "tilewave/io/image_options.hpp"
#include "tilewave/io/image_source.hpp"

/// The registry of file formats. `read`, `write`, folders of inputs, help and errors follow from
/// it. No sink sees a binary image: masks reach it as `uint8` of 0 and 255.
namespace tilewave {
namespace detail {
class PyramidWriter;
class ZarrWriter;
}  // namespace detail

/// The first rank gets the whole image, and encodes it at once.
struct WholeImageSink {
  std::function<std::vector<std::byte>(const ConstView&)> encode;
};

/// A header, and then raw rows in raster order. Each has its place before any is known, so the
/// image need not fit in memory.
struct RowSink {
  std::string header;
  bool is_planar = false;  ///< If so, each channel is a volume of its own.
};

/// Tiles that workers encode, on several levels.
using PyramidSink = std::shared_ptr<const detail::PyramidWriter>;

/// A directory with a file for each chunk.
using ChunkSink = std::shared_ptr<const detail::ZarrWriter>;

using ImageSink = std::variant<WholeImageSink, RowSink, PyramidSink, ChunkSink>;

/// What a sink knows of a table.
struct TableLayout {
  Columns columns;
  /// For each column. If it has any, they are written in place of its values 1, 2 and so on.
  std::vector<std::vector<std::string>> texts;
  ImageInfo image;            ///< In which the objects were found.
  bool has_outlines = false;  ///< Regions have none, nor have the objects of a volume.
};

/// The place of the text that a value stands for, if any.
inline std::optional<std::size_t> text_for(double value, const std::vector<std::string>& texts) {
  if (!(value >= 1 && value <= static_cast<double>(texts.size()))) return std::nullopt;
  return static_cast<std::size_t>(value) - 1;
}

/// Gets what `TableSink::append_rest` has made of each row, in the order of the ids.
struct RowEncoder {
  std::function<void(std::string_view row)> add;
  std::function<void()> finish;
};

/// A file with a row per object. A row is `before_id`, the id, and the rest, so that the
/// costly rest can be written before ids are known.
struct TableSink {
  std::string header;
  std::string before_id;
  std::function<void(Object, std::span<const double> values, std::string& text, Scratch&)>
      append_rest;
  std::string between_rows;
  std::string footer;
  /// If not, it also takes the rows of regions, whose objects are empty.
  bool needs_objects = false;
  /// For a file that is no text. The first rank's encoder then writes all of it.
  std::function<RowEncoder(std::function<void(std::string_view bytes)> write)> make_encoder;
};

/// All that there is to say about a format. It may leave out what it cannot do.
struct FormatDeclaration {
  using Path = std::filesystem::path;

  std::string name;
  /// In lower case, with their dots. The sinks write files of these names.
  std::vector<std::string> suffixes;
  /// Whether a file is its own, by its contents. No two formats may claim one file.
  std::function<bool(const Path&)> recognises;
  std::function<SourcePtr(const Path&, const OpenOptions&)> open;
  /// If given, `open` heeds `OpenOptions::scene`.
  std::function<int(const Path&)> count_scenes;
  bool chooses_planes = false;  ///< Whether `open` heeds `OpenOptions::plane`.
  bool holds_slides = true;     ///< If not, a folder of slides passes over its files.
  bool is_directory = false;
  /// Throws a `UsageError` if such a file cannot hold the image.
  std::function<ImageSink(const Path&, const ImageInfo&, const ImageOptions&)> write_image;
  /// A file of text may be compressed by gzip.
  std::function<TableSink(const TableLayout&)> write_table;
};

/// Define one as a constant at namespace scope. It is listed in `formats()` while it exists.
class Format {
 public:
  explicit Format(FormatDeclaration declaration);
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;
  ~Format();

 private:
  FormatDeclaration declaration_;
};

/// Sorted by name.
std::vector<const FormatDeclaration*> formats();

/// Such as ".png, .tif or .tiff", for help and errors.
std::string suffixes_of_written_images();
std::string suffixes_of_written_tables();

/// These throw a `UsageError` if no format has the path's suffix.
ImageSink image_sink_for(const std::filesystem::path& path, const ImageInfo& image,
                         const ImageOptions& options = {});
TableSink table_sink_for(const std::filesystem::path& path, const TableLayout& table);

/// By its suffix or its contents. It may still be damaged, or of a scanner that no format reads.
bool seems_a_slide(const std::filesystem::path& file);

std::string openslide_version();

}  // namespace tilewave
