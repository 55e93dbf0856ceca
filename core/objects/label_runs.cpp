#include <fmt/core.h>

#include <unordered_map>
#include <utility>

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/core/objects/volume.hpp"

namespace tilewave::detail {
namespace {

template <class T>
Index whole(T value) {
  // Beyond 2^24, floats would already have merged neighbouring labels.
  if (std::is_floating_point_v<T> && !(value == std::floor(value) && std::fabs(value) <= 1 << 24))
    throw Error(fmt::format("a label image holds {}; give whole numbers, as integers", value));
  return static_cast<Index>(value);
}

template <class T>
ObjectList pieces_in(const ConstView& labels, Size image) {
  ObjectList pieces;
  std::vector<std::pair<Run, std::int32_t>> runs;
  std::unordered_map<Index, std::int32_t> numbers;
  for_each_row(labels, [&](Index y, Index z) {
    const T* row = labels.row<T>(y, z);
    for (Index begin = 0, end = 0; begin < labels.width(); begin = end) {
      for (end = begin + 1; end < labels.width() && row[end] == row[begin];) ++end;
      if (row[begin] == 0) continue;
      const Run run = run_at(labels.box.begin + Point{begin, y, z}, end - begin, image);
      const auto [entry, is_new] = numbers.try_emplace(whole(row[begin]), numbers.size());
      if (is_new) pieces.entries.push_back({raster_key(run.first()), 0, entry->first});
      ++pieces.entries[entry->second].runs_end;
      runs.emplace_back(run, entry->second);
    }
  });
  // Each count becomes a start, and filling makes it the end.
  Index start = 0;
  for (ObjectEntry& entry : pieces.entries) start += std::exchange(entry.runs_end, start);
  pieces.runs.resize(runs.size());
  for (const auto& [run, number] : runs) pieces.runs[pieces.entries[number].runs_end++] = run;
  return pieces;
}

}  // namespace

ObjectList objects_in_labels(const ConstView& labels, Size image) {
  return visit_sample_type(labels.format.type,
                           [&]<class T>(T) { return pieces_in<T>(labels, image); });
}

}  // namespace tilewave::detail
