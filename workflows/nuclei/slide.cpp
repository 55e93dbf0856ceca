#include "tilewave/workflows/nuclei/slide.hpp"

#include <fmt/core.h>

#include "tilewave/io/eight_bits.hpp"
#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/fluorescence/channels.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

void check_pixels(const fs::path& path, const ImageInfo& slide, bool glows) {
  if (glows ? slide.format.is_binary() : slide.format != rgb_format) {
    throw Error(fmt::format(
        "{}: its pixels are {}; nuclei needs a bright-field image in 16- or 8-bit RGB, or "
        "fluorescence with --nuclear-channel",
        path.string(), to_string(slide.format)));
  }
  if (glows && slide.time_step)
    throw Error(path.string() + ": it is a series in time; export one of its frames");
  if (slide.size.depth > 1) {
    throw Error(fmt::format(
        "{}: it is a stack of {} slices or focal planes; choose the sharpest with --plane, from 1",
        path.string(), slide.size.depth));
  }
}

void check_pixel_size(const fs::path& path, std::optional<PerAxis> stated,
                      std::optional<double> given) {
  if (!stated && !given) {
    throw Error(fmt::format(
        "{}: the file does not state its pixel size; give the micrometres per pixel with "
        "--default-mpp, or in a list's column mpp",
        path.string()));
  }
  const PerAxis mpp = given ? PerAxis{*given, *given} : *stated;
  // No scanner is finer, so a file that says so has its unit wrong. docs/nuclei.md has what is lost
  // on the way to the coarse end.
  const double finest = given ? 0.01 : 0.05;
  constexpr double coarsest = 2;
  const auto [least, most] = std::minmax(mpp.x, mpp.y);
  if (least < finest || most > 1.05 * coarsest) {
    throw Error(
        fmt::format("{}: nuclei needs pixels of {} to {} um, not {:.3g}; {}if that size is "
                    "wrong, give the right one in a list's column mpp, or for this slide alone "
                    "with --mpp",
                    path.string(), finest, coarsest, least < finest ? least : most,
                    least < finest ? "" : "give a finer scan or, "));
  }
}

void check_model(const fs::path& path, const OpenedSlide& slide) {
  const Resource& model = slide.options.learned.model;
  if (slide.options.chosen_method() != NucleiMethod::learned ||
      (describe_model(model).input_channels == 1) == slide.nuclear_channel.has_value())
    return;
  throw Error(fmt::format("{}: for {}, a model must take {}; leave --model out, or give another",
                          model.name(), path.string(),
                          slide.nuclear_channel ? "one channel" : "RGB"));
}

bool is_near(double mpp, double wanted) { return mpp / wanted >= 0.9 && mpp / wanted <= 1.1; }

Image at_mpp(const Image& slide, double wanted, bool enlarges) {
  const auto along = [&](Index pixels, double mpp) {
    const double share = mpp / wanted;
    if (is_near(mpp, wanted) || (share > 1 && !enlarges)) return pixels;
    return std::max<Index>(1, std::llround(static_cast<double>(pixels) * share));
  };
  const PerAxis mpp = slide.info().mpp.value();
  return at_size(slide, {along(slide.size().width, mpp.x), along(slide.size().height, mpp.y)});
}

}  // namespace

OpenedSlide open_slide(const fs::path& path, const NucleiOptions& options) {
  if (options.chosen_method() == NucleiMethod::labels && options.labels.empty())
    throw UsageError(path.string() +
                     ": it has no labels; give --labels, or a list's column labels");
  OpenedSlide slide{open_image(path, {options.scene, options.plane}), options};
  slide.nuclear_channel = find_nuclear_channel(slide.source->info(), options);
  if (slide.nuclear_channel) {
    adapt_to_fluorescence(path, slide.options);
    slide.options.nuclear_channel = *slide.nuclear_channel;
  } else {
    slide.source = in_eight_bits(slide.source);
  }
  const ImageInfo& image = slide.source->info().levels[0];
  if (!options.mpp && !image.mpp) slide.options.mpp = options.default_mpp;
  check_pixels(path, image, slide.nuclear_channel.has_value());
  check_model(path, slide);
  check_pixel_size(path, image.mpp, slide.options.mpp);
  if (const std::string doubt = mpp_contradiction(image.mpp, options.mpp); !doubt.empty())
    slide.warnings.push_back(doubt + "; --default-mpp is for files that state none");
  return slide;
}

SourcePtr open_target(const NucleiOptions& options) {
  if (options.normalisation_target.empty()) return nullptr;
  SourcePtr target = in_eight_bits(open_image(options.normalisation_target));
  if (const PixelFormat format = target->info().levels[0].format; format != rgb_format) {
    throw Error(fmt::format("{}: its pixels are {}; give a target in 16- or 8-bit RGB",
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
  return at_mpp(slide, options.chosen_mpp(), options.chosen_method() == NucleiMethod::learned);
}

Image read_at_working_size(Workflow& flow, const SourcePtr& source, const OpenedSlide& opened) {
  const NucleiOptions& options = opened.options;
  const Image full = flow.read(source, {.mpp = options.mpp});
  const Size half{full.size().width / 2, full.size().height / 2};
  const PerAxis mpp = full.info().mpp.value();
  const SourcePtr& labels = opened.labels.source;
  const bool halves = labels ? labels->info().levels[0].size == half
                             : half.pixels() > 0 && is_near(2 * mpp.x, options.chosen_mpp()) &&
                                   is_near(2 * mpp.y, options.chosen_mpp());
  if (halves) return flow.read(at_half_size(source), {.mpp = options.mpp});
  return labels ? at_size(full, labels->info().levels[0].size) : at_resolution(full, options);
}

Image at_most_resolution(const Image& slide, double mpp) { return at_mpp(slide, mpp, false); }

Image at_size(const Image& slide, Size size) {
  const Size least = intersection(Box::of(size), Box::of(slide.size())).size();
  const Image reduced = resize_by_area(slide, least.width, least.height);
  return least == size ? reduced : resize(reduced, size, Sampling::cubic);
}

}  // namespace tilewave::detail
