#include <unistd.h>

#include "support/cases.hpp"
#include "tilewave/extend.hpp"

namespace tilewave::test {
namespace {

namespace fs = std::filesystem;

/// Rows of 50 grey pixels, after a mark.
FormatDeclaration raw_format() {
  constexpr Index width = 50;
  return {
      .name = "raw rows",
      .suffixes = {".rows"},
      .recognises =
          [](const fs::path& path) { return InputFile(path).read_all().at(0) == std::byte{'!'}; },
      .open =
          [](const fs::path& path, const OpenOptions&) {
            const InputFile file(path);
            Raster pixels({width, file.size() / width}, grey_format);
            file.read(1, {pixels.view().data, static_cast<std::size_t>(file.size() - 1)});
            return memory_source(pixels);
          },
      .write_image = [](const fs::path&, const ImageInfo&,
                        const ImageOptions&) { return RowSink{"!"}; }};
}

TEST(Formats, OneDeclarationReachesReadWriteFoldersAndErrors) {
  const fs::path path =
      runtime().from_first_rank(testing::TempDir() + std::to_string(getpid()) + ".ROWS");
  Case trial(3, 150);
  trial.size = {50, 31};
  const Raster pixels = trial.image(grey_format);
  Workflow writing;
  const Image image = writing.read(memory_source(pixels));
  EXPECT_THAT(error_of<UsageError>([&] { writing.write(image, path); }),
              testing::HasSubstr(".png"));

  const Format format(raw_format());
  EXPECT_THAT(error_of<UsageError>([&] { writing.write(image, "x.y"); }),
              testing::HasSubstr(".rows"));
  writing.write(image, path);
  run_workflow(writing, {.tile = 16});
  EXPECT_TRUE(seems_a_slide(path));
  Workflow reading;
  const auto read = reading.collect(reading.read(path));
  run_workflow(reading);
  EXPECT_TRUE(same_pixels(read.get(), pixels));
  runtime().on_first_rank([&] { fs::remove(path); });
}

}  // namespace
}  // namespace tilewave::test
