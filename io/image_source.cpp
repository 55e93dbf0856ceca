#include "tilewave/io/image_source.hpp"

#include <fmt/core.h>

#include "tilewave/io/file.hpp"
#include "tilewave/io/jpeg.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/nifti/nifti_source.hpp"
#include "tilewave/io/openslide/openslide_source.hpp"
#include "tilewave/io/png.hpp"
#include "tilewave/io/signature.hpp"
#include "tilewave/io/slide_parts.hpp"
#include "tilewave/io/tiff/tiff_source.hpp"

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
    try {
      return source_->read(level, pixels, scratch);
    } catch (const Error&) {
      // A file that is being overwritten looks damaged.
      check_unchanged(info().files);
      throw;
    }
  }

 private:
  SourcePtr source_;
};

bool is_read_as_tiff(const fs::path& path) {
  if (signature_of(path) != Signature::tiff) return false;
  const std::string vendor = openslide_vendor(path);
  return vendor.empty() || vendor == "generic-tiff" || vendor == "aperio";
}

SourcePtr open_picture(const fs::path& path, const OpenOptions& options) {
  const Signature signature = signature_of(path);
  if (signature == Signature::png) return open_png(path, options.stored_values);
  // Its own file is a small picture of the slide.
  if (extension_of(path) == ".mrxs")
    fail_on(path, "its folder with Slidedat.ini is not beside it", "copy that folder too");
  if (signature == Signature::jpeg) return open_jpeg(path);
  if (SourcePtr scan = open_nifti(path)) return scan;
  if (signature == Signature::dicom)
    fail_on(path, "this DICOM file is not a whole slide", "convert a scan to NIfTI");
  fail_on(path, "not an image that Tilewave reads", "give a slide, TIFF, PNG, JPEG or .nii file");
}

SourcePtr open_by_contents(const fs::path& path, const OpenOptions& options) {
  if (is_read_as_tiff(path)) return open_tiff(path, options);
  check_choice(path, "scene", options.scene, 1);
  if (!openslide_vendor(path).empty()) return open_with_openslide(path, options.plane);
  SourcePtr picture = open_picture(path, options);
  if (options.plane && picture->info().levels[0].size.depth > 1)
    fail_on(path, "--plane is for slides and TIFF stacks", "cut out a slice with 'apply crop'");
  check_choice(path, "plane", options.plane, 1);
  return picture;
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
  return is_read_as_tiff(path) ? count_tiff_scenes(path) : 1;
}

}  // namespace tilewave
