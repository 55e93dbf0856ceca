#include "tilewave/workflows/nuclei/saved_plan.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

using Json = nlohmann::json;

constexpr std::string_view plan_again = "make one with 'tilewave partition'";

/// The library's own conversion overflows on a large number.
Index whole(const Json& value) {
  return std::llround(std::clamp(value.get<double>(), -1e15, 1e15));
}

/// The plan lists only the tiles with tissue.
std::vector<int> owners_in(const Json& plan, Size tiles, const std::filesystem::path& file) {
  std::vector<int> owner(tiles.pixels(), -1);
  for (int rank = 0; const Json& part : plan.at("parts")) {
    for (const Json& cell : part.at("tiles")) {
      const Point at{whole(cell.at(0)), whole(cell.at(1))};
      if (!Box::of(tiles).holds(at) || std::exchange(owner[at.y * tiles.width + at.x], rank) >= 0)
        fail_on(file, fmt::format("its tile {}, {} is outside, or in two parts", at.x, at.y),
                plan_again);
    }
    ++rank;
  }
  return owner;
}

}  // namespace

void follow_saved_plan(const std::filesystem::path& file, Size working, int ranks,
                       RunOptions& run) try {
  const Json plan = Json::parse(read_text(file));
  if (plan.at("format_version") != 1) fail_on(file, "it is of an unknown version", plan_again);
  if (const Size size{whole(plan.at("width")), whole(plan.at("height"))}; size != working) {
    fail_on(file,
            fmt::format("it is for {} pixels, but the run works on {}", to_string(size),
                        to_string(working)),
            "plan this slide, with the options of the run");
  }
  if (const auto parts = plan.at("parts").size(); parts != static_cast<std::size_t>(ranks)) {
    fail_on(file, fmt::format("it has {} parts, but there are {} rank(s)", parts, ranks),
            "start a rank for each part");
  }
  const Index tile = whole(plan.at("tile_size"));
  if (tile < RunOptions::smallest_tile || tile > RunOptions::largest_tile)
    fail_on(file, fmt::format("its tiles have {} pixels", tile), plan_again);
  if (run.tile != 0 && run.tile != tile)
    throw UsageError(fmt::format("{}: it has tiles of {}; leave --tile out", file.string(), tile));
  run.tile = tile;
  const Size tiles{divide_up(working.width, tile), divide_up(working.height, tile)};
  run.own_partitioner = [working, tiles,
                         owner = owners_in(plan, tiles, file)](const TilesToDivide& given) {
    return given.image == working && given.tiles == tiles ? owner : std::vector<int>();
  };
} catch (const Json::exception&) {
  fail_on(file, "it is no plan", plan_again);
}

}  // namespace tilewave::detail
