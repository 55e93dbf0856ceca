#include "tilewave/graph/execution/source_reader.hpp"

#include <iomanip>
#include <sstream>

#include "tilewave/io/bad_tiles.hpp"

namespace tilewave::detail {

void SourceReader::read(const ImageSource& source, int level, const View& pixels,
                        TaskContext& context) {
  const auto note = [&](const Box& box) {
    const std::lock_guard lock(mutex_);
    bad_tiles_.push_back({source.info().path.string(), level, box});
  };
  Scratch& scratch = context.scratch();
  context.count("decodes", skips_bad_tiles_
                               ? read_around_bad_tiles(source, level, pixels, scratch, note)
                               : source.read(level, pixels, scratch));
}

std::vector<BadTile> SourceReader::gather_bad_tiles(Ranks& ranks) const {
  if (!skips_bad_tiles_) return {};
  std::ostringstream own;
  own.imbue(std::locale::classic());
  for (const BadTile& tile : bad_tiles_) {
    own << std::quoted(tile.file) << ' ' << tile.level;
    for (const Point& corner : {tile.box.begin, tile.box.end}) {
      own << ' ' << corner.x << ' ' << corner.y << ' ' << corner.z;
    }
  }
  const std::string text = own.str();
  const std::vector<char> joined = ranks.concatenate(std::vector(text.begin(), text.end()));
  std::istringstream all(std::string(joined.begin(), joined.end()));
  all.imbue(std::locale::classic());
  std::vector<BadTile> tiles;
  for (BadTile tile; all >> std::quoted(tile.file) >> tile.level;) {
    for (Point* corner : {&tile.box.begin, &tile.box.end}) {
      all >> corner->x >> corner->y >> corner->z;
    }
    tiles.push_back(tile);
  }
  return each_once(std::move(tiles));
}

}  // namespace tilewave::detail
