#include "fuzz/parsers.hpp"

#include <fstream>
#include <numeric>

#include "cli/quantities.hpp"
#include "tilewave/codelets/network/kernels.hpp"
#include "tilewave/io/bad_tiles.hpp"
#include "tilewave/io/jpeg/jpeg.hpp"
#include "tilewave/io/nifti/nifti_source.hpp"
#include "tilewave/io/png/png.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/io/tiff/layout.hpp"
#include "tilewave/io/tiff/tiff_source.hpp"
#include "tilewave/io/zarr/array.hpp"
#include "tilewave/io/zarr/zarr_source.hpp"
#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/cohort/summary.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"
#include "tilewave/workflows/nuclei/saved_plan.hpp"

namespace tilewave::fuzz {
namespace {

namespace fs = std::filesystem;
using detail::ensure;

/// A file may rightly claim more, but would then take all of the fuzzer's time.
constexpr Index most_samples = 1 << 18;

void read_corners(const SourcePtr& source) {
  Scratch scratch;
  for (int level = 0; source && level < std::ssize(source->info().levels); ++level) {
    const ImageInfo& image = source->info().levels[level];
    const Box whole = Box::of(image.size);
    const Point reach{image.format.channels > 16 ? 1 : 24, 3, 2};
    for (const Box& corner : {Box{{}, reach}, Box{whole.end - reach, whole.end}}) {
      const Scratch::Scope scope(scratch);
      const View pixels = scratch.image(intersection(corner, whole), image.format);
      read_around_bad_tiles(*source, level, pixels, scratch, [](const Box&) {});
    }
  }
}

void read_if_small(const SourcePtr& source) {
  if (source && source->info().levels[0].size.pixels() <= most_samples) read_corners(source);
}

}  // namespace

void annotations(const fs::path& file) {
  for (const Annotation& annotation : read_annotations(file))
    PolygonSet(annotation.polygons).holds(annotation.polygons[0][0][1]);
}

void array(const fs::path& file) {
  const std::string text = read_array(file).text();
  ensure(Array::parse(text).text() == text, "an array's text does not give the array");
}

void cores(const fs::path& file) { ensure(!read_cores(file).empty(), "no cores, and no error"); }

void model(const fs::path& file) { const detail::PackedModel packed(read_model(file)); }

void nifti(const fs::path& file) { read_if_small(detail::open_nifti(file)); }

void paths(const fs::path& file) { ensure(!read_list(file).empty(), "no paths, and no error"); }

void picture(const fs::path& file) {
  std::byte first{};
  InputFile(file).read(0, {&first, 1});
  read_if_small(first == std::byte{0x89} ? detail::open_png(file, false) : detail::open_jpeg(file));
}

void plan(const fs::path& file) {
  RunOptions run;
  detail::follow_saved_plan(file, {300, 200}, 2, run);
}

void quantities(const fs::path& file) {
  const std::string text = read_text(file);
  const std::string rest = text.substr(std::min<std::size_t>(1, text.size()));
  if (text.starts_with('m')) ensure(cli::parse_memory(rest) > 0, "no memory");
  if (text.starts_with('s')) ensure(!Box::of(cli::parse_size(rest)).empty(), "no size");
  if (text.starts_with('v')) ensure(!cli::parse_speeds(rest).empty(), "no speeds");
}

void record(const fs::path& file) {
  const fs::path directory = file.parent_path();
  if (detail::read_record(directory).is_null()) return;
  detail::Record({.path = file, .files = {FileStamp(file)}}, {}).is_finished_in(directory);
  detail::write_summary(directory, {directory});
}

void tiff(const fs::path& file) {
  const detail::TiffScenes all(InputFile(file), [](const auto&, const auto&) { return false; });
  const auto is_small = [](const detail::TiffPage& page) {
    return page.chunk_size.pixels() * page.samples <= most_samples;
  };
  if (!std::all_of(all.pages.begin(), all.pages.end(), is_small)) return;
  read_corners(detail::open_tiff(file, {.scene = detail::count_tiff_scenes(file)}));
}

void zarr(const fs::path& file) {
  const fs::path image = file.parent_path() / "image.zarr";
  fs::remove_all(image);
  fs::create_directories(image / "0");
  std::ifstream parts(file, std::ios::binary);
  const bool is_version_3 = parts.get() == '3';
  std::string part;
  for (const char* name : is_version_3 ? std::array{"zarr.json", "0/zarr.json", "0/0.0"}
                                       : std::array{".zattrs", "0/.zarray", "0/0.0"}) {
    std::getline(parts, part, name[2] == '0' ? '\x7f' : '\n');
    std::ofstream(image / name, std::ios::binary) << part;
  }
  try {
    const detail::ZarrArray array(image / "0");
    const auto& chunk = array.chunk();
    if (std::accumulate(chunk.begin(), chunk.end(), Index{1}, std::multiplies()) > most_samples)
      return;
  } catch (const nlohmann::json::exception&) {
    // Opening the image must name this fault too.
  }
  read_corners(detail::open_zarr(image, {}));
}

}  // namespace tilewave::fuzz
