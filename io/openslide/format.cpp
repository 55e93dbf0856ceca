#include "tilewave/io/format.hpp"

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/signature.hpp"
#include "tilewave/io/openslide/openslide_source.hpp"

namespace tilewave::detail {
namespace {

SourcePtr open_slide(const std::filesystem::path& path, const OpenOptions& options) {
  if (needs_openslide(path)) return open_with_openslide(path, options.plane);
  if (extension_of(path) == ".mrxs")
    fail_on(path, "its folder with Slidedat.ini is not beside it", "copy that folder too");
  fail_on(path, "this DICOM file is not a whole slide", "convert a scan to NIfTI");
}

const Format slides({
    .name = "a scanner's slide",
    .suffixes = {".svs", ".btf", ".tf8", ".qptiff", ".ndpi", ".scn", ".mrxs", ".vms", ".vmu",
                 ".bif", ".svslide", ".dcm", ".czi"},
    .recognises =
        [](const std::filesystem::path& path) {
          return signature_of(path) == Signature::dicom || extension_of(path) == ".mrxs" ||
                 needs_openslide(path);
        },
    .open = open_slide,
    .chooses_planes = true,
});

}  // namespace

bool needs_openslide(const std::filesystem::path& path) {
  const std::string vendor = openslide_vendor(path);
  return !vendor.empty() && (signature_of(path) != Signature::tiff ||
                             (vendor != "generic-tiff" && vendor != "aperio"));
}

}  // namespace tilewave::detail
