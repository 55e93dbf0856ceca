#include "tilewave/workflows/nuclei/slide.hpp"

#include <fmt/core.h>

#include "tilewave/tilewave.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

void check_slide(const fs::path& path, const ImageInfo& slide) {
  if (slide.format != rgb_format) {
    throw Error(fmt::format("{}: its pixels are {}; nuclei needs a bright-field image in 8-bit RGB",
                            path.string(), to_string(slide.format)));
  }
  if (slide.size.depth > 1) {
    throw Error(fmt::format(
        "{}: it is a stack of {} slices; nuclei needs one, which 'apply crop' can cut out",
        path.string(), slide.size.depth));
  }
  if (!slide.mpp) {
    throw Error(fmt::format(
        "{}: the file does not state its pixel size; give the micrometres per pixel with --mpp",
        path.string()));
  }
  // docs/nuclei.md has what is lost on the way to the coarse end.
  constexpr double coarsest = 2;
  const auto [least, most] = std::minmax(slide.mpp->x, slide.mpp->y);
  if (least < 0.01 || most > 1.05 * coarsest) {
    throw Error(fmt::format(
        "{}: nuclei needs pixels of 0.01 to {} um, not {:.3g}; give a finer scan, or if "
        "that size is wrong, the right one with --mpp",
        path.string(), coarsest, least < 0.01 ? least : most));
  }
}

}  // namespace

SourcePtr open_slide(Runtime& runtime, const fs::path& path, const NucleiOptions& options) {
  SourcePtr source;
  runtime.on_every_rank([&] {
    source = open_image(path);
    check_slide(path, Workflow().read(source, {.mpp = options.mpp}).info());
  });
  return source;
}

SourcePtr open_target(const NucleiOptions& options) {
  if (options.normalisation_target.empty()) return nullptr;
  SourcePtr target = open_image(options.normalisation_target);
  if (const PixelFormat format = target->info().levels[0].format; format != rgb_format) {
    throw Error(fmt::format("{}: its pixels are {}; give a target in 8-bit RGB",
                            options.normalisation_target.string(), to_string(format)));
  }
  return target;
}

NucleiOptions for_stretch(NucleiOptions options, double from, double to) {
  if (!options.run.progress) return options;
  options.run.progress = [=, whole = options.run.progress](double done) {
    whole(std::lerp(from, to, done));
  };
  return options;
}

Point rescale(Point at, Size from, Size to) {
  return {at.x * to.width / from.width, at.y * to.height / from.height, at.z};
}

Box rescale(const Box& box, Size from, Size to) {
  return {rescale(box.begin, from, to),
          {divide_up(box.end.x * to.width, from.width),
           divide_up(box.end.y * to.height, from.height), 1}};
}

Image at_resolution(const Image& slide, const NucleiOptions& options) {
  const double working_mpp = options.chosen_mpp();
  const bool enlarges = options.chosen_method() == NucleiMethod::learned;
  const auto along = [&](Index pixels, double mpp) {
    const double share = mpp / working_mpp;
    if (share >= 0.9 && (share <= 1.1 || !enlarges)) return pixels;
    return std::max<Index>(1, std::llround(static_cast<double>(pixels) * share));
  };
  const PerAxis mpp = slide.info().mpp.value();
  const Size size{along(slide.size().width, mpp.x), along(slide.size().height, mpp.y)};
  const Size least = intersection(Box::of(size), Box::of(slide.size())).size();
  const Image reduced = resize_by_area(slide, least.width, least.height);
  return least == size ? reduced : resize(reduced, size, Sampling::cubic);
}

}  // namespace tilewave::detail
