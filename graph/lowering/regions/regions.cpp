#include <utility>

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/regions/region_tree.hpp"
#include "tilewave/graph/patterns/measure_regions.hpp"
#include "tilewave/graph/patterns/merge_tree.hpp"
#include "tilewave/graph/patterns/paint_regions.hpp"

namespace tilewave::detail {
namespace {

/// Puts each tile's runs and its regions' facts together, as `RegionsView` reads them.
class ResolveStep final : public Step {
 public:
  ResolveStep(const Site& where, RegionTreeStep& tree) : Step(where), tree_(tree) {
    cost = 0.2;
    supplies(site.output);
  }

  void finish() override { tree_.tiles.clear(); }

 private:
  void submit(Index tile, const std::vector<Window>& /*windows*/) override {
    const RegionTreeStep::Tile data = std::exchange(tree_.tiles[tile], {});
    Task task = task_for(tile, "resolve");
    task.has_cuda = false;
    const DatumPtr datum = site.output->new_variable_datum(tile, task.rank);
    task.body = [runs = task.read(data.runs), state = task.read(data.state),
                 verdicts = task.read(data.verdicts),
                 output = task.write(datum)](TaskContext& context) {
      TileRegions regions = TileRegions::load(context.bytes(state));
      const auto whole =
          regions.complete(SectionReader(context.bytes(verdicts)).next<RegionFacts>());
      SectionReader reader(context.bytes(runs));
      const auto lengths = reader.next<std::uint16_t>();
      std::vector<std::int32_t> owners;
      owners.reserve(lengths.size());
      for (const std::int32_t piece : reader.next<std::int32_t>())
        owners.push_back(regions.part_of_piece[piece]);
      context.store(output, whole, lengths, owners);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {datum});
  }

  RegionTreeStep& tree_;
};

/// With a size that the compiler knows, a pixel is one or two stores.
template <class Size>
void paint_runs(const RegionsView& tile, const std::byte* values, Size size, const View& pixels) {
  std::size_t run = 0;
  for (Index y = 0; y < pixels.height(); ++y) {
    std::byte* pixel = pixels.row<std::byte>(y);
    for (const std::byte* end = pixel + pixels.width() * size; pixel < end; ++run) {
      const std::byte* value = values + tile.run_regions[run] * size;
      for (int left = tile.run_lengths[run]; left > 0; --left, pixel += size)
        std::memcpy(pixel, value, size);
    }
  }
}

class PaintRegionsStep final : public Step {
 public:
  PaintRegionsStep(const Site& where, const PaintRegions& paint) : Step(where), paint_(paint) {
    supplies(site.output);
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    Task task = task_for(tile);
    submit_pixels(task, *site.output, tile,
                  [this, input = task.read(windows[0].tile().datum)](TaskContext& context,
                                                                     const View& pixels) {
                    paint(RegionsView(context.bytes(input)), pixels, context.scratch());
                  });
  }

  void paint(const RegionsView& tile, const View& pixels, Scratch& scratch) const {
    const Index size = paint_.format.pixel_bytes();
    std::byte* values = scratch.array<std::byte>(size * std::ssize(tile.regions)).data();
    for (Index index = 0; index < std::ssize(tile.regions); ++index)
      paint_.cpu(tile.regions[index].region, values + index * size);
    if (size == 1) return paint_runs(tile, values, std::integral_constant<Index, 1>(), pixels);
    if (size == 3) return paint_runs(tile, values, std::integral_constant<Index, 3>(), pixels);
    if (size == 4) return paint_runs(tile, values, std::integral_constant<Index, 4>(), pixels);
    paint_runs(tile, values, size, pixels);
  }

  const PaintRegions& paint_;
};

/// A tile has the rows of the regions that begin in it.
class MeasureRegionsStep final : public Step {
 public:
  MeasureRegionsStep(const Site& where, const MeasureRegions& measure)
      : Step(where), measure_(measure) {
    supplies(site.output);
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    Task task = task_for(tile);
    const DatumPtr datum = site.output->new_variable_datum(tile, task.rank);
    task.body = [this, box = grid.box(tile), input = task.read(windows[0].tile().datum),
                 output = task.write(datum)](TaskContext& context) {
      const std::size_t columns = measure_.columns.size();
      std::vector<double> values;
      std::vector<RasterKey> keys;
      std::vector<RegionFacts> own;
      for (const RegionFacts& facts : RegionsView(context.bytes(input)).regions) {
        if (box.holds(pixel_of(facts.first))) own.push_back(facts);
      }
      std::sort(own.begin(), own.end(),
                [](const auto& a, const auto& b) { return a.first < b.first; });
      for (const auto& [region, first] : own) {
        values.resize(values.size() + columns);
        measure_.cpu(region, std::span(values).last(columns));
        keys.push_back(first);
      }
      context.store(output, values, keys);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {datum});
  }

  const MeasureRegions& measure_;
};

}  // namespace

void lower(const Site& site, const MergeTree& tree, Schedule& schedule) {
  auto& step = schedule.add<RegionTreeStep>(site, tree);
  schedule.add<ResolveStep>(site.in_phase(site.phase + 1).reading({}), step);
}

void lower(const Site& site, const PaintRegions& paint, Schedule& schedule) {
  schedule.add<PaintRegionsStep>(site, paint);
}

void lower(const Site& site, const MeasureRegions& measure, Schedule& schedule) {
  schedule.add<MeasureRegionsStep>(site, measure);
}

}  // namespace tilewave::detail
