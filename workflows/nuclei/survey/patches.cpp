#include "tilewave/workflows/nuclei/survey/patches.hpp"

#include "tilewave/core/pixels/bits.hpp"
#include "tilewave/io/bad_tiles.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave::detail {
namespace {

constexpr Index patch_count = patches_across * patches_across;
constexpr double patch_micrometres = 128;

Index usual_side(const ImageInfo& full) {
  return saturate<std::int32_t>(patch_micrometres / full.mpp->x);
}

class Patches final : public ImageSource {
 public:
  Patches(SourcePtr slide, const ImageInfo& full, Size patch, std::vector<Point> corners,
          bool skips_bad_tiles)
      : ImageSource({.kind = "patches of " + slide->info().kind,
                     .levels = {{{patch.width * patches_across, patch.height * patches_across},
                                 full.format,
                                 full.mpp}}}),
        slide_(std::move(slide)),
        patch_(patch),
        corners_(std::move(corners)),
        skips_bad_tiles_(skips_bad_tiles) {}

  Index read(int /*level*/, const View& pixels, Scratch& scratch) const override {
    Index decodes = 0;
    for (Index index = 0; index < patch_count; ++index) {
      const Point place{index % patches_across * patch_.width,
                        index / patches_across * patch_.height};
      const Box part = intersection(Box::at(place, patch_), pixels.box);
      if (part.empty()) continue;
      const Scratch::Scope scope(scratch);
      const View own = scratch.image(part.moved(corners_[index] - place), pixels.format);
      // The slide's own reading reports them, in its own coordinates.
      decodes += skips_bad_tiles_
                     ? read_around_bad_tiles(*slide_, 0, own, scratch, [](const Box&) {})
                     : slide_->read(0, own, scratch);
      copy_pixels(own.placed_at(part.begin), pixels);
    }
    return decodes;
  }

 private:
  SourcePtr slide_;
  Size patch_;
  std::vector<Point> corners_;
  bool skips_bad_tiles_;
};

/// The set cell with so many before it in raster order.
Point nth_cell(const Raster& cells, Index before) {
  for (Index y = 0;; ++y) {
    const Word* row = cells.view().row<Word>(y);
    if (const Index count = bits::count(row, 0, cells.size().width); before >= count) {
      before -= count;
      continue;
    }
    for (Index x = 0;; ++x) {
      if (bits::test(row, x) && before-- == 0) return {x, y};
    }
  }
}

}  // namespace

bool is_worth_sampling(const ImageInfo& full) {
  return full.size.pixels() > 2 * patch_count * usual_side(full) * usual_side(full);
}

SourcePtr sample_patches(const SourcePtr& source, const ImageInfo& full, const Raster& cells,
                         bool skips_bad_tiles) {
  const Size patch{std::min(usual_side(full), full.size.width),
                   std::min(usual_side(full), full.size.height)};
  const Size grid = cells.size();
  Index set = 0;
  for (Index y = 0; y < grid.height; ++y)
    set += bits::count(cells.view().row<Word>(y), 0, grid.width);
  std::vector<Point> corners;
  for (Index index = 0; index < patch_count; ++index) {
    // Steps of the golden ratio do not fall into line with the width of the tissue.
    const double share =
        (static_cast<double>(index) + std::fmod(0.618034 * static_cast<double>(index), 1)) /
        patch_count;
    const auto before =
        static_cast<Index>(share * static_cast<double>(set > 0 ? set : grid.pixels()));
    const Point cell =
        set > 0 ? nth_cell(cells, before) : Point{before % grid.width, before / grid.width};
    const Point corner = rescale(cell, grid, full.size) - Point{patch.width / 2, patch.height / 2};
    corners.push_back(min_per_axis(max_per_axis(corner, {}), {full.size.width - patch.width,
                                                              full.size.height - patch.height}));
  }
  return std::make_shared<Patches>(source, full, patch, std::move(corners), skips_bad_tiles);
}

}  // namespace tilewave::detail
