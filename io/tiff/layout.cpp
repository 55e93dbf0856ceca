#include "tilewave/io/tiff/layout.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <map>

#include "tilewave/io/limits.hpp"
#include "tilewave/io/tiff/chunk_decoder.hpp"

namespace tilewave::detail {
namespace {

/// Labels, macros and thumbnails are not tiled, or have another shape or type.
bool is_next_level(const TiffPage& page, const TiffPage& above) {
  const auto scaled_height = static_cast<double>(above.size.height) *
                             static_cast<double>(page.size.width) /
                             static_cast<double>(above.size.width);
  const double slack =
      2 + std::max(0.01, 2.0 / static_cast<double>(page.size.width)) * scaled_height;
  return page.is_tiled && page.size.width <= above.size.width &&
         page.size.pixels() < above.size.pixels() &&
         std::abs(static_cast<double>(page.size.height) - scaled_height) <= slack &&
         page.samples == above.samples && page.bits == above.bits &&
         page.description.find("label") == std::string::npos &&
         page.description.find("macro") == std::string::npos;
}

void check_stack(const TiffStack& stack, Index pages, const std::filesystem::path& path) {
  if (stack.is_volume_in_time)
    fail_on(path, "a series of volumes in time is not supported", "export one time point");
  if (stack.pages() <= pages) return;
  fail_on(
      path,
      fmt::format("it describes a stack of {} planes, but has pages for {}", stack.pages(), pages),
      "export it as one OME-TIFF file");
}

std::vector<TiffPage> in_stated_order(const std::vector<TiffPage>& pages, const TiffStack& stack,
                                      const std::filesystem::path& path) {
  std::vector<TiffPage> ordered;
  for (Index plane = 0; plane < stack.pages(); ++plane) {
    const auto moved = stack.moved_planes.find(plane);
    const Index page = moved == stack.moved_planes.end() ? plane : moved->second;
    if (page >= std::ssize(pages)) {
      fail_on(path, "its OME description puts a plane on a page that does not match the others",
              "export the image as an OME-TIFF file of its own");
    }
    ordered.push_back(pages[page]);
  }
  return ordered;
}

void check_complete(const TiffPage& page, const InputFile& file) {
  const auto size = static_cast<std::uint64_t>(file.size());
  for (std::size_t chunk = 0; chunk < page.chunk_offsets.size(); ++chunk) {
    if (page.chunk_lengths[chunk] > size - std::min(size, page.chunk_offsets[chunk])) {
      fail_on(file.path(), "the file is truncated: it ends before its pixels do", copy_again);
    }
  }
  const Size chunk = page.chunk_size;
  if (Box::of(chunk).empty() || std::ssize(page.chunk_offsets) < page.chunks().count())
    fail_on(file.path(), "the TIFF file states impossible dimensions", copy_again);
  const Index row_bytes = chunk.width * page.samples * divide_up(page.bits, 8);
  if (row_bytes > most_bytes_at_once / chunk.height) {
    fail_on(file.path(),
            fmt::format("its {} of {} pixels exceed the limit of 4 GiB each",
                        page.is_tiled ? "tiles" : "strips", to_string(chunk)),
            "convert it to a TIFF with small tiles");
  }
}

/// The top-level pages, from the image itself on.
std::vector<TiffPage> read_pages(TiffHandle& handle, const InputFile& file) {
  const std::filesystem::path& path = file.path();
  std::vector<TiffPage> pages{read_page(handle)};
  if (pages[0].size.depth > 1)
    fail_on(path, "a stack within one page is not supported", "export a page for each slice");
  // libtiff makes up the offsets that a directory lacks, so a small file could fill the memory.
  Index room_for_chunks = file.size() + (1 << 20);
  for (Index count = 1; TIFFLastDirectory(handle.get()) == 0; ++count) {
    if (count == most_pages)
      fail_on(path, fmt::format("its pages exceed the limit of {}", most_pages), "split it");
    if ((room_for_chunks -= std::ssize(pages.back().chunk_offsets)) < 0)
      fail_on(path, "it states more tiles or strips than it has room for", copy_again);
    if (TIFFReadDirectory(handle.get()) == 0) handle.fail_on_directory();
    TiffPage page = read_page(handle);
    // A small slide's overview of the whole glass can be larger than the slide.
    if (page.size.pixels() > pages[0].size.pixels() &&
        dialect_of(pages[0]) != TiffDialect::aperio) {
      if (!pages[0].is_reduced) {
        fail_on(path, "the file holds several images, and the first is not the largest",
                "export the one that you need");
      }
      pages.clear();
    }
    pages.push_back(std::move(page));
  }
  return pages;
}

std::vector<TiffPage> find_levels(TiffHandle& handle, const std::vector<TiffPage>& pages) {
  const TiffPage& first = pages[0];
  const TiffDialect dialect = dialect_of(first);
  std::vector<TiffPage> levels{first};
  for (const TiffPage& page : pages) {
    const bool may_be_level = dialect == TiffDialect::aperio || page.is_reduced;
    if (may_be_level && is_next_level(page, levels.back())) levels.push_back(page);
  }
  for (const std::uint64_t directory : first.subdirectories) {
    handle.select(directory);
    TiffPage page = read_page(handle);
    if (is_next_level(page, levels.back())) levels.push_back(std::move(page));
  }
  return levels;
}

SourceInfo describe(const std::vector<TiffPage>& levels, const std::filesystem::path& path) {
  static const std::map<TiffDialect, std::string> kinds{{TiffDialect::plain, "TIFF"},
                                                        {TiffDialect::aperio, "Aperio SVS"},
                                                        {TiffDialect::ome, "OME-TIFF"}};
  const TiffPage& first = levels[0];
  SourceInfo info{path, kinds.at(dialect_of(first))};
  const ImageInfo full{first.size, shown_format(first, path), mpp_of(first)};
  for (const TiffPage& level : levels) {
    if (shown_format(level, path) != full.format) break;
    info.levels.push_back(full.resampled(level.size));
  }
  if (first.is_tiled && first.chunk_size.width == first.chunk_size.height) {
    info.stored_tile = first.chunk_size.width;
  }
  return info;
}

}  // namespace

TiffLayout::TiffLayout(const InputFile& file) {
  TiffHandle handle(file.path());
  const std::vector<TiffPage> all = read_pages(handle, file);
  const TiffPage& first = all[0];
  std::copy_if(all.begin(), all.end(), std::back_inserter(pages), [&](const TiffPage& page) {
    return page.size == first.size && page.samples == first.samples && page.bits == first.bits &&
           page.sample_format == first.sample_format && page.is_reduced == first.is_reduced;
  });
  stack = stack_of(first, std::ssize(pages));
  check_stack(stack, std::ssize(pages), file.path());
  check_dimensions(file.path(), {first.size.width, first.size.height, stack.slices},
                   static_cast<double>(stack.channels * first.samples));
  pages = in_stated_order(pages, stack, file.path());
  if (!is_stack()) pages = find_levels(handle, all);
  for (const TiffPage& page : pages) check_complete(page, file);
  info = describe(is_stack() ? std::vector{first} : pages, file.path());
  if (stack.mpp && (is_stack() || stack.slice_spacing)) {
    for (ImageInfo& level : info.levels)
      level.mpp = {stack.mpp->x * level.scale.x, stack.mpp->y * level.scale.y};
  }
  for (ImageInfo& level : info.levels) level.slice_spacing = stack.slice_spacing;
  if (!is_stack()) return;
  ImageInfo& image = info.levels[0];
  for (const TiffPage& page : pages) {
    if (shown_format(page, file.path()) != image.format)
      fail_on(file.path(), "the pages of the stack differ in their colours", copy_again);
  }
  image.size.depth = stack.slices;
  image.format.channels *= static_cast<int>(stack.channels);
}

}  // namespace tilewave::detail
