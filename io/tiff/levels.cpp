#include "tilewave/io/tiff/levels.hpp"

#include <bit>
#include <map>

#include "tilewave/io/tiff/scenes.hpp"

namespace tilewave::detail {
namespace {

/// By its resolution. Many writers copy the first page's, which tells nothing.
std::optional<Size> stated_size(const TiffPage& page, const TiffPage& full) {
  const PerAxis share{page.pixels_per_unit.x / full.pixels_per_unit.x,
                      page.pixels_per_unit.y / full.pixels_per_unit.y};
  if (!(share.x > 0 && share.x < 0.99 && share.y > 0 && share.y < 0.99)) return std::nullopt;
  const auto scaled = [](Index pixels, double by) {
    return std::max<Index>(1, std::llround(static_cast<double>(pixels) * by));
  };
  return Size{scaled(full.size.width, share.x), scaled(full.size.height, share.y)};
}

/// Some writers pad each level to whole tiles.
std::optional<Size> size_of_image(const TiffPage& page, const TiffPage& full) {
  const Size size = page.size;
  if (const std::optional<Size> stated = stated_size(page, full)) {
    const Point spare{size.width - stated->width, size.height - stated->height};
    if (std::max(std::abs(spare.x), std::abs(spare.y)) <= 1) return size;
    if (Box::of(page.chunk_size).holds(spare)) return stated;
  }
  if (!have_one_shape(full.size, size)) return std::nullopt;
  const bool may_be_padded =
      size.width % page.chunk_size.width == 0 && size.height % page.chunk_size.height == 0;
  const Index factor = (full.size.width + size.width / 2) / size.width;
  const bool is_halved = std::has_single_bit<std::uint64_t>(factor) &&
                         std::abs(full.size.width / factor - size.width) <= 1;
  return !may_be_padded || is_halved ? std::optional(size) : std::nullopt;
}

}  // namespace

std::vector<TiffLevel> find_levels(const std::vector<TiffPage>& planes,
                                   std::vector<TiffPage> candidates) {
  const TiffPage& full = planes[0];
  std::map<std::pair<Index, Index>, TiffLevel, std::greater<>> by_size;
  for (TiffPage& page : candidates) {
    if (!page.is_tiled || Box::of(page.chunk_size).empty() || page.samples != full.samples ||
        page.bits != full.bits)
      continue;
    const std::optional<Size> size = size_of_image(page, full);
    if (!size || !have_one_shape(full.size, *size)) continue;
    TiffLevel& level = by_size[{size->width, size->height}];
    level.size = *size;
    level.planes.push_back(std::move(page));
  }
  std::vector<TiffLevel> levels;
  for (auto& [size, level] : by_size) {
    if (level.planes.size() == planes.size()) levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace tilewave::detail
