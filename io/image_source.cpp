#include "tilewave/io/image_source.hpp"

#include <fmt/ranges.h>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/format.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave {

int ImageSource::level_for(Size size) const {
  for (auto level = static_cast<int>(info_.levels.size()) - 1; level > 0; --level) {
    if (Box::of(info_.levels[level].size).contains(Box::of(size))) return level;
  }
  return 0;
}

namespace {

namespace fs = std::filesystem;
using namespace detail;

class StampedSource final : public ImageSource {
 public:
  StampedSource(SourceInfo info, SourcePtr source)
      : ImageSource(std::move(info)), source_(std::move(source)) {}

  Index read(int level, const View& pixels, Scratch& scratch) const override {
    return checked([&] { return source_->read(level, pixels, scratch); });
  }

  Index read_halved(const View& pixels, Scratch& scratch) const override {
    return checked([&] { return source_->read_halved(pixels, scratch); });
  }

 private:
  template <class Read>
  Index checked(const Read& reading) const {
    try {
      return reading();
    } catch (const Error&) {
      // A file that is being overwritten looks damaged.
      check_unchanged(info().files);
      throw;
    }
  }

  SourcePtr source_;
};

const FormatDeclaration& format_of_file(const fs::path& path) {
  const bool is_tree = is_zarr(path);
  std::vector<std::string> names;
  for (const FormatDeclaration* format : formats()) {
    if (!format->open) continue;
    if (format->is_directory == is_tree && format->recognises(path)) return *format;
    names.push_back(format->name);
  }
  fail_on(
      path, "not an image that Tilewave reads",
      fmt::format("give {} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back()));
}

SourcePtr open_by_contents(const fs::path& path, const OpenOptions& options) {
  const FormatDeclaration& format = format_of_file(path);
  if (!format.count_scenes) check_choice(path, "scene", options.scene, 1);
  SourcePtr source = format.open(path, options);
  if (format.chooses_planes) return source;
  if (options.plane && source->info().levels[0].size.depth > 1)
    fail_on(path, "--plane is for slides and TIFF stacks", "cut out a slice with 'apply crop'");
  check_choice(path, "plane", options.plane, 1);
  return source;
}

}  // namespace

SourcePtr open_image(const fs::path& path, const OpenOptions& options) {
  const std::vector<fs::path> parts = SlideParts().of(path);
  std::vector<FileStamp> files(parts.begin(), parts.end());
  SourcePtr source = open_by_contents(path, options);
  SourceInfo info = source->info();
  for (const ImageInfo& level : info.levels)
    check_dimensions(path, level.size, level.format.channels);
  info.files = std::move(files);
  return std::make_shared<StampedSource>(std::move(info), std::move(source));
}

int count_scenes(const fs::path& path) {
  const FormatDeclaration& format = format_of_file(path);
  return format.count_scenes ? format.count_scenes(path) : 1;
}

std::string mpp_contradiction(std::optional<PerAxis> stated, std::optional<double> given) {
  if (!stated || !given ||
      std::max(std::abs(*given / stated->x - 1), std::abs(*given / stated->y - 1)) < 0.03)
    return "";
  return fmt::format(
      "the file states pixels of {:.4g} um, but --mpp or a list gives {}, which is taken",
      stated->x, *given);
}

}  // namespace tilewave
