#include "tilewave/io/tiff/scenes.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <map>

#include "tilewave/io/limits.hpp"
#include "tilewave/io/tiff/ome.hpp"

namespace tilewave::detail {
namespace {

auto kind_of(const TiffPage& page) {
  return std::tuple(page.size.width, page.size.height, page.samples, page.bits, page.sample_format,
                    page.is_reduced);
}

/// The top-level pages, from the image itself on.
std::vector<TiffPage> read_pages(const InputFile& file) {
  const std::filesystem::path& path = file.path();
  TiffHandle handle(path);
  std::vector<TiffPage> pages{read_page(handle)};
  // libtiff makes up the offsets that a directory lacks, so a small file could fill the memory.
  Index room_for_chunks = file.size() + (1 << 20);
  for (Index count = 1; TIFFLastDirectory(handle.get()) == 0; ++count) {
    if (count == most_pages)
      fail_on(path, fmt::format("its pages exceed the limit of {}", most_pages), "split it");
    if ((room_for_chunks -= std::ssize(pages.back().chunk_offsets)) < 0)
      fail_on(path, "it states more tiles or strips than it has room for", copy_again);
    if (TIFFReadDirectory(handle.get()) == 0) handle.fail_on_directory();
    TiffPage page = read_page(handle);
    const bool follows_its_thumbnail = pages[0].is_reduced &&
                                       page.size.pixels() > pages[0].size.pixels() &&
                                       dialect_of(pages[0]) == TiffDialect::plain;
    if (follows_its_thumbnail) pages.clear();
    pages.push_back(std::move(page));
  }
  return pages;
}

/// The pages that are alike, in the order of their first ones.
std::vector<std::vector<Index>> groups_of(const std::vector<TiffPage>& pages,
                                          const std::vector<bool>& is_taken, TiffDialect dialect) {
  std::vector<std::vector<Index>> groups;
  std::map<decltype(kind_of(pages[0])), std::size_t> places;
  for (Index number = 0; number < std::ssize(pages); ++number) {
    const TiffPage& page = pages[number];
    // A small slide's thumbnail can be as large as the slide.
    const bool is_extra = names_an_extra(page.description) || names_an_extra(page.name) ||
                          (dialect == TiffDialect::aperio && !page.is_tiled);
    if (is_taken[number] || (is_extra && number > 0)) continue;
    const auto [place, is_new] = places.try_emplace(kind_of(page), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(number);
  }
  return groups;
}

std::vector<TiffScene> scenes_in_ome(const std::vector<TiffPage>& pages,
                                     const std::filesystem::path& path,
                                     std::vector<bool>& is_taken) {
  std::vector<OmeImage> images = images_in_ome(pages, path);
  const auto is_extra = [](const OmeImage& image) { return names_an_extra(image.name); };
  const bool has_slide = !std::all_of(images.begin(), images.end(), is_extra);
  std::vector<TiffScene> scenes;
  for (OmeImage& image : images) {
    for (const Index page : image.pages) {
      if (page >= 0) is_taken[page] = true;
    }
    if (has_slide && is_extra(image)) continue;
    if (!image.mpp && image.pages[0] >= 0) image.mpp = mpp_of(pages[image.pages[0]]);
    scenes.push_back({image.stack, std::move(image.pages), {}, image.mpp});
  }
  return scenes;
}

}  // namespace

TiffScenes::TiffScenes(const InputFile& file, const IsCopy& is_copy) : pages(read_pages(file)) {
  dialect = dialect_of(pages[0]);
  std::vector<bool> is_taken(pages.size());
  if (dialect == TiffDialect::ome) scenes = scenes_in_ome(pages, file.path(), is_taken);
  // A scanner's file has one image. All else in it is a level, or an extra.
  const bool is_a_scanners = dialect == TiffDialect::aperio || dialect == TiffDialect::qptiff;
  for (std::vector<Index>& group : groups_of(pages, is_taken, dialect)) {
    const TiffPage& first = pages[group[0]];
    if (!scenes.empty()) {
      TiffScene& last = scenes.back();
      const TiffPage& full = pages[std::max<Index>(0, last.planes[0])];
      if (is_a_scanners || first.is_reduced ||
          (have_one_shape(full.size, first.size) && is_copy(full, first))) {
        last.reduced.insert(last.reduced.end(), group.begin(), group.end());
        continue;
      }
    }
    const TiffStack stack = stack_of(first, std::ssize(group));
    if (stack.pages() > std::ssize(group)) group.push_back(-1);
    scenes.push_back({stack, std::move(group), {}, mpp_of(first)});
  }
}

bool are_alike(const TiffPage& first, const TiffPage& second) {
  return kind_of(first) == kind_of(second);
}

bool have_one_shape(Size full, Size smaller) {
  const auto width = static_cast<double>(smaller.width);
  const double height = static_cast<double>(full.height) * width / static_cast<double>(full.width);
  return smaller.width <= full.width && smaller.pixels() < full.pixels() &&
         std::abs(static_cast<double>(smaller.height) - height) <=
             2 + std::max(0.01, 2 / width) * height;
}

}  // namespace tilewave::detail
