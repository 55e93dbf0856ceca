#include <numeric>

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/patterns/paint.hpp"

namespace tilewave::detail {
namespace {

/// Numbers the objects. A band is a row of tiles: an object's id is the count of those in the
/// bands above, plus the place of its first pixel among those of its own band.
class NumberStep final : public Step {
 public:
  explicit NumberStep(const Site& where)
      : Step(where),
        band_keys(grid.tiles().height),
        objects_above(grid.tiles().height + 1),
        series_(run.queue.new_series(grid.count() + grid.tiles().height)),
        keys_(grid.count()) {}

  void finish() override {
    for (Index band = 0; band < std::ssize(band_keys); ++band) submit_band(band);
    keys_.clear();
    run.wait_and_sum(objects_above);
    std::partial_sum(objects_above.begin(), objects_above.end(), objects_above.begin());
  }

  std::vector<DatumPtr> band_keys;
  std::vector<Index> objects_above;

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (!windows[0].tile().datum) return;
    Task task(site.node.name + ": number", owner(tile));
    keys_[tile] = series_.make(tile, task.rank);
    task.body = [input = task.read(windows[0].tile().datum),
                 output = task.write(keys_[tile])](TaskContext& context) {
      const ObjectsView objects(context.bytes(input));
      std::vector<RasterKey> keys(objects.size());
      for (Index index = 0; index < objects.size(); ++index) keys[index] = objects.key(index);
      context.store(output, keys);
    };
    run.queue.submit(std::move(task));
  }

  void submit_band(Index band) {
    Task task(site.node.name + ": number", static_cast<int>(band % run.ranks().count()));
    std::vector<Input> inputs;
    for (Index column = 0; column < grid.tiles().width; ++column) {
      inputs.push_back(task.read(keys_[grid.tile_in({column, band})]));
    }
    band_keys[band] = series_.make(grid.count() + band, task.rank);
    task.body = [this, band, inputs, output = task.write(band_keys[band])](TaskContext& context) {
      std::vector<RasterKey> all;
      for (const Input input : inputs) {
        const auto keys = SectionReader(context.bytes(input)).next<RasterKey>();
        all.insert(all.end(), keys.begin(), keys.end());
      }
      std::sort(all.begin(), all.end());
      context.store(output, all);
      objects_above[band + 1] = std::ssize(all);
    };
    run.queue.submit(std::move(task));
  }

  DatumSeries series_;
  std::vector<DatumPtr> keys_;
};

/// `std::lower_bound`, for a value that is likely to be near the start.
template <class Place>
Place find_soon(Place first, Place end, RasterKey key) {
  Index step = 1;
  for (; step < end - first && first[step] < key; step *= 2) first += step;
  return std::lower_bound(first, first + std::min<Index>(step, end - first), key);
}

class PaintStep final : public Step {
 public:
  PaintStep(const Site& where, const Paint& paint, NumberStep& numbers)
      : Step(where), paint_(paint), numbers_(numbers), owners_(grid.count()) {
    supplies(site.output);
  }

  void begin() override {
    for (Index from = 0; from < grid.count(); ++from) {
      for (const Index to : grid.tiles_under(site.inputs[0]->reach[from]))
        owners_[to].push_back(from);
    }
  }

  std::vector<Need> needs(Index tile) const override {
    std::vector<Need> all;
    for (const Index from : owners_[tile]) all.push_back({site.inputs[0], grid.box(from)});
    return all;
  }

  void finish() override { numbers_.band_keys.clear(); }

 private:
  struct Source {
    Input objects;
    Input band_keys;
    Index first_id;
  };
  struct Visible {
    Index id;
    Object object;
  };

  void submit(Index tile, const std::vector<Window>& windows) override {
    const Pixel zero(paint_.format, 0);
    if (std::all_of(windows.begin(), windows.end(),
                    [](const Window& window) { return !window.tile().datum; })) {
      site.output->put(tile, {nullptr, zero});
      return;
    }
    Task task = task_for(tile);
    std::vector<Source> sources;
    for (const Window& window : windows) {
      const Index band = grid.cell(owners_[tile][sources.size()]).y;
      sources.push_back({task.read(window.tile().datum), task.read(numbers_.band_keys[band]),
                         numbers_.objects_above[band] + 1});
    }
    submit_pixels(task, *site.output, tile,
                  [this, sources, zero](TaskContext& context, const View& pixels) {
                    const std::vector<Visible> visible = gather(sources, pixels.box, context);
                    if (context.processor().gpu != nullptr)
                      return paint_on_gpu(visible, pixels, zero, context.processor());
                    paint_on_cpu(visible, pixels, zero, context.scratch());
                  });
  }

  /// In the order of their ids, and so of their first rows.
  static std::vector<Visible> gather(const std::vector<Source>& sources, const Box& tile,
                                     TaskContext& context) {
    std::vector<Visible> visible;
    for (const Source& source : sources) {
      const ObjectsView objects(context.bytes(source.objects));
      const auto keys = SectionReader(context.bytes(source.band_keys)).next<RasterKey>();
      const auto earlier = std::ssize(visible);
      auto key = keys.begin();
      for (Index index = 0; index < objects.size(); ++index) {
        if (!meets(objects[index], tile)) continue;
        key = find_soon(key, keys.end(), objects.key(index));
        visible.push_back({source.first_id + (key - keys.begin()), objects[index]});
      }
      std::inplace_merge(visible.begin(), visible.begin() + earlier, visible.end(),
                         [](const Visible& a, const Visible& b) { return a.id < b.id; });
    }
    return visible;
  }

  static bool meets(Object object, const Box& tile) {
    if (object.back().y < tile.begin.y) return false;
    return tile.holds(object[0].first()) || !intersection(box_of(object), tile).empty();
  }

  /// Rows are cleared just ahead of the objects, which then find them in the cache.
  void paint_on_cpu(std::span<const Visible> visible, const View& pixels, const Pixel& zero,
                    Scratch& scratch) const {
    Box uncleared = pixels.box;
    for (const auto& [id, object] : visible) {
      if (const Index below = object.back().y + 1; below > uncleared.begin.y) {
        fill_pixels(pixels, {uncleared.begin, {uncleared.end.x, below, uncleared.end.z}}, zero);
        uncleared.begin.y = below;
      }
      const Scratch::Scope scope(scratch);
      paint_.cpu(object, id, pixels, scratch);
    }
    fill_pixels(pixels, uncleared, zero);
  }

  void paint_on_gpu(std::span<const Visible> visible, const View& pixels, const Pixel& zero,
                    const Processor& processor) const {
    std::vector<Object> objects;
    std::vector<Index> ids;
    for (const auto& [id, object] : visible) {
      objects.push_back(object);
      ids.push_back(id);
    }
    processor.fill(pixels, zero);
    paint_.cuda(objects, ids, pixels, *processor.gpu);
  }

  const Paint& paint_;
  NumberStep& numbers_;
  std::vector<std::vector<Index>> owners_;  ///< The tiles whose objects may reach into each.
};

}  // namespace

void lower(const Site& site, const Paint& paint, Schedule& schedule) {
  auto& numbers = schedule.add<NumberStep>(site);
  schedule.add<PaintStep>(site.in_phase(site.phase + 1), paint, numbers);
}

}  // namespace tilewave::detail
