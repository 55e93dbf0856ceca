#include "tilewave/workflows/nuclei/methods/imported.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/file.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"

namespace tilewave::detail {
namespace {

/// By its size alone, a reduced image cannot be told from a crop of the same shape.
bool covers(const ImageInfo& labels, const SourceInfo& slide, const ImageInfo& full) {
  const auto is_as_long = [](Index pixels, double mpp, Index full_pixels, double full_mpp) {
    const double length = static_cast<double>(full_pixels) * full_mpp;
    return std::abs(static_cast<double>(pixels) * mpp - length) <= 1.5 * mpp + 0.002 * length;
  };
  if (labels.size == full.size) return true;
  if (labels.mpp) {
    return labels.size.depth == 1 &&
           is_as_long(labels.size.width, labels.mpp->x, full.size.width, full.mpp->x) &&
           is_as_long(labels.size.height, labels.mpp->y, full.size.height, full.mpp->y);
  }
  return std::any_of(slide.levels.begin(), slide.levels.end(),
                     [&](const ImageInfo& level) { return level.size == labels.size; });
}

}  // namespace

ImportedLabels import_labels(Runtime& runtime, const OpenedSlide& opened) {
  const NucleiOptions& options = opened.options;
  if (options.labels.empty()) return {};
  const SourceInfo& slide = opened.source->info();
  const ImageInfo full = Workflow().read(opened.source, {.mpp = options.mpp}).info();
  SourcePtr source;
  runtime.on_every_rank([&] {
    const std::filesystem::path path = labels_file(slide.path, options);
    source = open_image(path, {.stored_values = true});
    const ImageInfo& labels = source->info().levels[0];
    if (covers(labels, slide, full)) return;
    fail_on(path,
            fmt::format("its {} pixels are not known to cover the {} of {}", to_string(labels.size),
                        to_string(full.size), slide.path.string()),
            "give labels of the whole slide, and state the pixel size of reduced ones with "
            "'tilewave apply copy --mpp'");
  });
  return {source, inspect_objects(runtime, source, ObjectsAs::automatic, options.run)};
}

}  // namespace tilewave::detail
