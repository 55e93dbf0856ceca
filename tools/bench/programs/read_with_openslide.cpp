// The benchmark's yardstick: reads every full-resolution pixel of a slide through OpenSlide, in
// squares of 1024, on one thread, and does nothing with them.

#include <openslide.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <vector>

int main(int argc, char** argv) {
  openslide_t* slide = argc == 2 ? openslide_open(argv[1]) : nullptr;
  if (slide == nullptr) {
    std::cerr << "usage: tilewave_read_with_openslide SLIDE\n";
    return 2;
  }
  constexpr std::int64_t side = 1024;
  std::int64_t width = 0;
  std::int64_t height = 0;
  openslide_get_level0_dimensions(slide, &width, &height);
  std::vector<std::uint32_t> pixels(side * side);
  for (std::int64_t y = 0; y < height; y += side) {
    for (std::int64_t x = 0; x < width; x += side) {
      openslide_read_region(slide, pixels.data(), x, y, 0, std::min(side, width - x),
                            std::min(side, height - y));
    }
  }
  const char* error = openslide_get_error(slide);
  const int status = error == nullptr ? 0 : 1;
  if (error != nullptr) std::cerr << error << '\n';
  openslide_close(slide);
  return status;
}
