#include "tilewave/io/tiff/layout.hpp"

#include <fmt/core.h>
#include <tiffio.h>

#include <map>

#include "tilewave/io/limits.hpp"
#include "tilewave/io/tiff/channel_names.hpp"
#include "tilewave/io/tiff/chunk_decoder.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

std::vector<TiffPage> planes_of(const TiffScene& scene, const TiffScenes& all,
                                const fs::path& path) {
  if (scene.stack.is_volume_in_time)
    fail_on(path, "a series of volumes in time is not supported", "export one time point");
  std::vector<TiffPage> planes;
  for (const Index page : scene.planes) {
    if (page >= 0) planes.push_back(all.pages[page]);
  }
  if (std::ssize(planes) != scene.stack.pages()) {
    fail_on(path,
            fmt::format("it describes a stack of {} planes, but has pages for {}",
                        scene.stack.pages(), planes.size()),
            "export it as one OME-TIFF file");
  }
  if (planes[0].size.depth > 1)
    fail_on(path, "a stack within one page is not supported", "export a page for each slice");
  for (const TiffPage& page : planes) {
    if (are_alike(page, planes[0])) continue;
    fail_on(path, "its OME description puts a plane on a page that does not match the others",
            "export the image as an OME-TIFF file of its own");
  }
  return planes;
}

void check_complete(const TiffPage& page, const InputFile& file) {
  const auto size = static_cast<std::uint64_t>(file.size());
  for (std::size_t chunk = 0; chunk < page.chunk_offsets.size(); ++chunk) {
    if (page.chunk_lengths[chunk] > size - std::min(size, page.chunk_offsets[chunk])) {
      fail_on(file.path(), "the file is truncated: it ends before its pixels do", copy_again);
    }
  }
  const Size chunk = page.chunk_size;
  if (Box::of(chunk).empty() ||
      std::ssize(page.chunk_offsets) < page.chunks().count() * (page.has_planes ? page.samples : 1))
    fail_on(file.path(), "the TIFF file states impossible dimensions", copy_again);
  const Index row_bytes = chunk.width * page.samples * divide_up(page.bits, 8);
  if (row_bytes > most_bytes_at_once / chunk.height) {
    fail_on(file.path(),
            fmt::format("its {} of {} pixels exceed the limit of 4 GiB each",
                        page.is_tiled ? "tiles" : "strips", to_string(chunk)),
            "convert it to a TIFF with small tiles");
  }
}

/// Takes away the tags that only say how to show a page. In the files of ImageJ, OME and tifffile,
/// samples are data; and for four channels, those programs may have to name one alpha.
void interpret(TiffPage& page, TiffDialect dialect, bool is_array, bool stored_values) {
  const bool holds_data = dialect != TiffDialect::plain;
  const bool has_no_white =
      page.sample_format == SAMPLEFORMAT_IEEEFP || page.sample_format == SAMPLEFORMAT_INT;
  const bool is_mask = is_array && page.bits == 1;
  if ((page.photometric == PHOTOMETRIC_MINISWHITE &&
       (stored_values || holds_data || has_no_white || is_mask)) ||
      (page.photometric == PHOTOMETRIC_PALETTE && (stored_values || holds_data)))
    page.photometric = PHOTOMETRIC_MINISBLACK;
  if ((holds_data || is_array) && (page.has_planes || page.bits != 8)) page.extra_samples.clear();
  if (holds_data) page.orientation = ORIENTATION_TOPLEFT;
  page.gives_stored_values = stored_values;
  page.is_ycbcr_jpeg2000 = dialect == TiffDialect::aperio && page.compression == 33003;
}

/// tifffile writes four slices as the planes of one page, and calls them RGB with alpha.
bool has_samples_for_slices(const TiffPage& page) {
  const NotedArray array = noted_array(page);
  return page.has_planes && page.samples == 4 && array.shape.size() == 3 &&
         array.axes.find_first_of("CS") == std::string::npos;
}

}  // namespace

TiffLayout::TiffLayout(const InputFile& file, const TiffScenes& all, const OpenOptions& options) {
  const fs::path& path = file.path();
  if (all.scenes.size() > 1 && !options.scene) {
    fail_on(path, fmt::format("the file holds several images: {} scenes", all.scenes.size()),
            "choose one with --scene, from 1");
  }
  check_choice(path, "scene", options.scene, std::ssize(all.scenes));
  const TiffScene& scene = all.scenes[options.scene.value_or(1) - 1];
  stack = scene.stack;
  std::vector<TiffPage> planes = planes_of(scene, all, path);
  const TiffPage first = planes[0];
  check_dimensions(path, {first.size.width, first.size.height, stack.slices},
                   static_cast<double>(stack.channels * first.samples));
  for (const TiffPage& page : planes) check_complete(page, file);
  levels = {{first.size, std::move(planes)}};
  if (stack.slices == 1 || options.plane) add_levels(all, scene, path);
  const bool is_array = !noted_array(first).shape.empty();
  for (TiffLevel& level : levels) {
    for (TiffPage& page : level.planes)
      interpret(page, all.dialect, is_array, options.stored_values);
  }
  if (stack.pages() == 1 && has_samples_for_slices(first)) take_samples_for_slices();
  const bool is_a_scan = stack.mpp && (stack.pages() > 1 || stack.slice_spacing);
  stack.channel_names = channel_names_in(path, all.dialect, stack, levels[0].planes);
  check_choice(path, "plane", options.plane, stack.slices);
  if (options.plane) keep_slice(*options.plane - 1);

  static const std::map<TiffDialect, std::string> kinds{{TiffDialect::aperio, "Aperio SVS"},
                                                        {TiffDialect::ome, "OME-TIFF"}};
  info.kind = kinds.contains(all.dialect) ? kinds.at(all.dialect) : "TIFF";
  describe(file, is_a_scan ? stack.mpp : scene.mpp);
}

TiffLayout::TiffLayout(const InputFile& file, const TiffPage& full, const TiffPage& smaller)
    : levels{{full.size, {full}}, {smaller.size, {smaller}}} {
  check_complete(full, file);
  describe(file, std::nullopt);
}

void TiffLayout::add_levels(const TiffScenes& all, const TiffScene& scene, const fs::path& path) {
  std::vector<TiffPage> candidates;
  TiffHandle handle(path);
  for (const TiffPage& plane : levels[0].planes) {
    // Each level is at most half the one before.
    constexpr std::size_t most_levels = 32;
    for (std::size_t level = 0; level < std::min(most_levels, plane.subdirectories.size());
         ++level) {
      handle.select(plane.subdirectories[level]);
      candidates.push_back(read_page(handle));
    }
  }
  if (candidates.empty()) {
    for (const Index page : scene.reduced) candidates.push_back(all.pages[page]);
  }
  for (TiffLevel& level : find_levels(levels[0].planes, std::move(candidates)))
    levels.push_back(std::move(level));
}

void TiffLayout::keep_slice(Index slice) {
  for (int level = 0; level < std::ssize(levels); ++level) {
    std::vector<TiffPage> kept;
    for (Index channel = 0; channel < stack.channels; ++channel)
      kept.push_back(page(level, slice, channel));
    levels[level].planes = std::move(kept);
  }
  stack.slices = 1;
}

void TiffLayout::take_samples_for_slices() {
  const TiffPage whole = levels[0].planes[0];
  levels = {{whole.size}};
  stack.slices = whole.samples;
  for (int sample = 0; sample < whole.samples; ++sample) {
    TiffPage& slice = levels[0].planes.emplace_back(whole);
    slice.samples = 1;
    slice.has_planes = false;
    slice.photometric = PHOTOMETRIC_MINISBLACK;
    slice.first_chunk = sample * whole.chunks().count();
  }
}

void TiffLayout::describe(const InputFile& file, std::optional<PerAxis> mpp) {
  const TiffPage& first = levels[0].planes[0];
  const PixelFormat format = shown_format(first, file.path());
  const auto has_other_colours = [&](const TiffLevel& level) {
    return std::any_of(level.planes.begin(), level.planes.end(), [&](const TiffPage& page) {
      check_complete(page, file);
      return shown_format(page, file.path()) != format;
    });
  };
  if (has_other_colours(levels[0]))
    fail_on(file.path(), "the pages of the stack differ in their colours", copy_again);
  levels.erase(std::find_if(levels.begin() + 1, levels.end(), has_other_colours), levels.end());

  info.path = file.path();
  info.levels = {{.size = {first.size.width, first.size.height, stack.slices},
                  .format = {format.type, format.channels * static_cast<int>(stack.channels)},
                  .mpp = mpp,
                  .slice_spacing = stack.slice_spacing}};
  if (std::ssize(stack.channel_names) == info.levels[0].format.channels)
    info.levels[0].channel_names = stack.channel_names;
  for (std::size_t level = 1; level < levels.size(); ++level)
    info.levels.push_back(info.levels[0].resampled(levels[level].size));
  if (first.is_tiled && first.chunk_size.width == first.chunk_size.height)
    info.stored_tile = first.chunk_size.width;
  if (!first.is_tiled)
    info.strip_row_bytes = info.levels[0].format.row_bytes(first.chunk_size.width);
}

}  // namespace tilewave::detail
