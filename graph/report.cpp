#include "tilewave/graph/report.hpp"

#include <nlohmann/json.hpp>

namespace tilewave {
namespace {

using Json = nlohmann::ordered_json;

Json list_of(const std::map<std::string, TimeSpent>& times) {
  Json list = Json::array();
  for (const auto& [name, time] : times) {
    list.push_back({{"name", name},
                    {"tasks", time.tasks},
                    {"gpu_tasks", time.gpu_tasks},
                    {"seconds", time.seconds},
                    {"predicted_seconds", time.predicted_seconds},
                    {"bytes", time.bytes}});
  }
  return list;
}

Json list_of(const std::vector<BadTile>& tiles) {
  Json list = Json::array();
  for (const auto& [file, level, box] : tiles) {
    list.push_back({{"file", file},
                    {"level", level},
                    {"x", box.begin.x},
                    {"y", box.begin.y},
                    {"z", box.begin.z},
                    {"width", box.width()},
                    {"height", box.height()}});
  }
  return list;
}

}  // namespace

std::vector<BadTile> detail::each_once(std::vector<BadTile> tiles) {
  const auto place = [](const BadTile& tile) {
    return std::tie(tile.file, tile.level, tile.box.begin.z, tile.box.begin.y, tile.box.begin.x);
  };
  std::sort(tiles.begin(), tiles.end(),
            [&](const BadTile& a, const BadTile& b) { return place(a) < place(b); });
  tiles.erase(std::unique(tiles.begin(), tiles.end()), tiles.end());
  return tiles;
}

TimeSpent RankReport::total() const {
  TimeSpent sum;
  for (const auto& [name, time] : workers) sum += time;
  return sum;
}

double RankReport::busy_seconds() const {
  return workers.empty() ? 0 : total().seconds / static_cast<double>(workers.size());
}

Index Report::spilled_bytes() const {
  Index sum = 0;
  for (const RankReport& rank : ranks) sum += rank.spilled_bytes;
  return sum;
}

Index Report::peak_memory_bytes() const {
  Index peak = 0;
  for (const RankReport& rank : ranks) peak = std::max(peak, rank.peak_memory_bytes);
  return peak;
}

double Report::balance() const {
  double sum = 0;
  double longest = 0;
  for (const RankReport& rank : ranks) {
    sum += rank.busy_seconds();
    longest = std::max(longest, rank.busy_seconds());
  }
  return longest > 0 ? sum / static_cast<double>(ranks.size()) / longest : 1;
}

void Report::include(const Report& earlier) {
  seconds += earlier.seconds;
  decodes += earlier.decodes;
  wavefront_rounds += earlier.wavefront_rounds;
  dropped_objects += earlier.dropped_objects;
  for (const auto& [name, time] : earlier.operations) operations[name] += time;
  bad_tiles.insert(bad_tiles.end(), earlier.bad_tiles.begin(), earlier.bad_tiles.end());
  bad_tiles = detail::each_once(std::move(bad_tiles));
  ranks.resize(std::max(ranks.size(), earlier.ranks.size()));
  for (std::size_t index = 0; index < earlier.ranks.size(); ++index) {
    RankReport& rank = ranks[index];
    const RankReport& before = earlier.ranks[index];
    for (const auto& [name, time] : before.workers) rank.workers[name] += time;
    rank.spilled_bytes += before.spilled_bytes;
    rank.bytes_sent += before.bytes_sent;
    rank.peak_memory_bytes = std::max(rank.peak_memory_bytes, before.peak_memory_bytes);
  }
}

void Forecast::include(const Forecast& other) {
  seconds += other.seconds;
  peak_memory_bytes = std::max(peak_memory_bytes, other.peak_memory_bytes);
  scratch_bytes = std::max(scratch_bytes, other.scratch_bytes);
  output_bytes += other.output_bytes;
}

std::string Forecast::to_json() const {
  return Json{{"seconds", seconds},
              {"peak_memory_bytes", peak_memory_bytes},
              {"scratch_bytes", scratch_bytes},
              {"output_bytes", output_bytes}}
             .dump(2) +
         '\n';
}

std::string Report::to_json() const {
  Json rank_list = Json::array();
  for (const RankReport& rank : ranks) {
    rank_list.push_back({{"rank", rank_list.size()},
                         {"speed", rank.speed},
                         {"tasks", rank.total().tasks},
                         {"seconds", rank.total().seconds},
                         {"load", seconds > 0 ? std::min(1.0, rank.busy_seconds() / seconds) : 0},
                         {"wait_seconds", std::max(0.0, seconds - rank.busy_seconds())},
                         {"bytes_sent", rank.bytes_sent},
                         {"peak_memory_bytes", rank.peak_memory_bytes},
                         {"spilled_bytes", rank.spilled_bytes},
                         {"workers", list_of(rank.workers)}});
  }
  Json report{{"format_version", 1},
              {"seconds", seconds},
              {"tile_size", tile_size},
              {"tiles", tiles},
              {"tiles_skipped", tiles_skipped},
              {"decodes", decodes},
              {"wavefront_rounds", wavefront_rounds},
              {"dropped_objects", dropped_objects},
              {"bad_tiles", list_of(bad_tiles)},
              {"spilled_bytes", spilled_bytes()},
              {"peak_memory_bytes", peak_memory_bytes()},
              {"partitioner", has_own_partitioner ? "own" : to_string(partitioner)},
              {"speeds", uncalibrated_ranks > 0 ? "counted" : "calibrated"},
              {"tiles_moved", tiles_moved},
              {"tiles_resumed", tiles_resumed},
              {"balance", balance()},
              {"prediction_error", prediction_error},
              {"ranks", rank_list},
              {"operations", list_of(operations)}};
  if (decomposition) report["decomposition"] = to_string(*decomposition);
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace tilewave
