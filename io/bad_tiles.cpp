#include "tilewave/io/bad_tiles.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/file.hpp"

namespace tilewave {

Index read_around_bad_tiles(const ImageSource& source, int level, const View& pixels,
                            Scratch& scratch, const std::function<void(const Box&)>& note) {
  Index decodes = 0;
  for (std::vector<Box> unread{pixels.box}; !unread.empty();) {
    const Box box = unread.back();
    unread.pop_back();
    // A view of a mask cannot begin within a word, so what lies around a bad tile is copied.
    const Scratch::Scope scope(scratch);
    const bool is_whole = box == pixels.box;
    const View part = is_whole ? pixels : scratch.image(box, pixels.format);
    try {
      decodes += source.read(level, part, scratch);
      if (!is_whole) copy_pixels(part, pixels);
    } catch (const BadTileError& error) {
      const Box bad = intersection(box, error.box);
      if (bad.empty()) throw;
      fill_pixels(pixels, bad, error.background);
      detail::visit_difference(box, bad, [&](const Box& rest) { unread.push_back(rest); });
      note(error.in_file.value_or(error.box));
    }
  }
  return decodes;
}

void fail_on_tile(const SourceInfo& file, std::string_view kind, int level, const Box& box,
                  std::string_view cause, const Pixel& background) {
  const std::string slice =
      file.levels[level].size.depth > 1 ? fmt::format(", z {}", box.begin.z) : "";
  throw BadTileError(
      fmt::format("{}: the {} at x {}, y {}{} of level {} cannot be decoded ({}); {}, or go on "
                  "without it by --skip-bad-tiles",
                  file.path.string(), kind, box.begin.x, box.begin.y, slice, level, cause,
                  copy_again),
      box, background);
}

}  // namespace tilewave
