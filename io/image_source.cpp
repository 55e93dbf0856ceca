#include "tilewave/io/image_source.hpp"

#include <array>
#include <string_view>

#include "tilewave/io/file.hpp"
#include "tilewave/io/jpeg.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/nifti/nifti_source.hpp"
#include "tilewave/io/openslide_source.hpp"
#include "tilewave/io/png.hpp"
#include "tilewave/io/tiff/tiff_source.hpp"

namespace tilewave {

int ImageSource::level_for(Size size) const {
  for (auto level = static_cast<int>(info_.levels.size()) - 1; level > 0; --level) {
    if (Box::of(info_.levels[level].size).contains(Box::of(size))) return level;
  }
  return 0;
}

namespace {

SourcePtr open_by_contents(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  const detail::InputFile file(path);
  if (file.size() == 0) detail::fail_on(path, "the file is empty", detail::copy_again);
  std::array<char, 132> start{};
  file.read(0, std::as_writable_bytes(std::span(start).first(std::min<Index>(132, file.size()))));
  const std::string_view magic(start.data(), start.size());

  if (magic.starts_with("\x89PNG")) return detail::open_png(path);
  const std::string vendor = detail::openslide_vendor(path);
  const bool is_tiff = magic.starts_with("II*\0"sv) || magic.starts_with("MM\0*"sv) ||
                       magic.starts_with("II+\0"sv) || magic.starts_with("MM\0+"sv);
  if (is_tiff && (vendor.empty() || vendor == "generic-tiff" || vendor == "aperio")) {
    if (SourcePtr direct = detail::open_tiff(path)) return direct;
    return detail::open_with_openslide(path);
  }
  if (!vendor.empty()) return detail::open_with_openslide(path);
  if (magic.starts_with("\xff\xd8\xff")) return detail::open_jpeg(path);
  if (SourcePtr scan = detail::open_nifti(path)) return scan;
  if (magic.ends_with("DICM") && detail::openslide_version().starts_with("3.")) {
    detail::fail_on(path, "DICOM slides need OpenSlide 4, and this build has an older one",
                    "build against OpenSlide 4, or convert the slide");
  }
  if (magic.ends_with("DICM"))
    detail::fail_on(path, "this DICOM file is not a whole slide", "convert a scan to NIfTI");
  detail::fail_on(path, "not an image that Tilewave reads",
                  "give a slide, TIFF, PNG, JPEG or .nii file");
}

}  // namespace

SourcePtr open_image(const std::filesystem::path& path) {
  SourcePtr source = open_by_contents(path);
  for (const ImageInfo& level : source->info().levels)
    detail::check_dimensions(path, level.size, level.format.channels);
  return source;
}

}  // namespace tilewave
