#include <numeric>

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/core/objects/volume.hpp"
#include "tilewave/core/tables/rows_view.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/patterns/paint.hpp"

namespace tilewave::detail {
namespace {

/// Numbers the objects. An object's id is the count of those in the
/// bands above, plus the place of its first pixel among those of its own band.
class NumberStep final : public Step {
 public:
  explicit NumberStep(const Site& where)
      : Step(where),
        band_keys(band_count()),
        objects_above(band_count() + 1),
        series_(run.queue.new_series(grid.count() + band_count())),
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
      context.store(output, ObjectsView(context.bytes(input)).keys());
    };
    run.queue.submit(std::move(task));
  }

  void submit_band(Index band) {
    Task task(site.node.name + ": number", static_cast<int>(band % run.ranks().count()));
    std::vector<Input> inputs;
    for (Index column = 0; column < band_tiles(); ++column) {
      inputs.push_back(task.read(keys_[band * band_tiles() + column]));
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
  PaintStep(const Site& where, const Paint& paint, NumberStep* numbers)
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
    for (const Index from : owners_[tile]) {
      for (Port* input : site.inputs) all.push_back({input, grid.box(from)});
    }
    return all;
  }

  void finish() override {
    if (numbers_ != nullptr) numbers_->band_keys.clear();
  }

 private:
  struct Source {
    Input objects;
    Input numbers;  ///< The keys of its band, or the rows of its values.
    Index first_id;
  };
  struct Visible {
    RasterKey key;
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
    auto window = windows.begin();
    for (const Index from : owners_[tile]) {
      const Input objects = task.read(window++->tile().datum);
      const Index band = from / band_tiles();
      sources.push_back(numbers_ != nullptr
                            ? Source{objects, task.read(numbers_->band_keys[band]),
                                     numbers_->objects_above[band] + 1}
                            : Source{objects, task.read(window++->tile().datum), 0});
    }
    submit_pixels(
        task, *site.output, tile, [this, sources, zero](TaskContext& context, const View& pixels) {
          const std::vector<Visible> visible = gather(sources, pixels.box, context);
          if (grid.image_size().depth == 1)
            return paint(visible, pixels, zero, context.processor());
          for (Index z = pixels.box.begin.z; z < pixels.box.end.z; ++z) {
            // The slice, where the runs of its rows would have it.
            const Point corner{pixels.box.begin.x, pixels.box.begin.y, z};
            const View slice = pixels.part(Box::at(corner, {pixels.width(), pixels.height()}))
                                   .placed_at(run_at(corner, 1, grid.image_size()).first());
            paint(parts_in(slice.box, visible), slice, zero, context.processor());
          }
        });
  }

  /// In the order of their keys.
  std::vector<Visible> gather(const std::vector<Source>& sources, const Box& tile,
                              TaskContext& context) const {
    std::vector<Visible> visible;
    for (const Source& source : sources) {
      const ObjectsView objects(context.bytes(source.objects));
      const RowsView rows(numbers_ == nullptr ? context.bytes(source.numbers) : ConstBytes());
      const auto keys =
          SectionReader(numbers_ != nullptr ? context.bytes(source.numbers) : ConstBytes())
              .next<RasterKey>();
      const auto earlier = std::ssize(visible);
      auto place = keys.begin();
      for (Index index = 0, row = 0; index < objects.size(); ++index) {
        if (!meets(objects[index], tile)) continue;
        const RasterKey key = objects.key(index);
        if (numbers_ != nullptr) {
          place = find_soon(place, keys.end(), key);
          visible.push_back({key, source.first_id + (place - keys.begin()), objects[index]});
        } else if (rows.seek(key, row)) {
          visible.push_back({key, static_cast<Index>(rows[row][0]), objects[index]});
        }
      }
      std::inplace_merge(visible.begin(), visible.begin() + earlier, visible.end(),
                         [](const Visible& a, const Visible& b) { return a.key < b.key; });
    }
    return visible;
  }

  bool meets(Object object, const Box& tile) const {
    if (object.back().y < tile.begin.y) return false;
    return tile.holds(voxel_of(object[0].first(), grid.image_size())) ||
           !intersection(box_of(object, grid.image_size()), tile).empty();
  }

  static std::vector<Visible> parts_in(const Box& rows, const std::vector<Visible>& visible) {
    std::vector<Visible> parts;
    for (const auto& [key, id, object] : visible) {
      const Index first = first_run_from(object, 0, rows.begin.y);
      const Index end = first_run_from(object, 0, rows.end.y);
      if (first < end) parts.push_back({key, id, object.subspan(first, end - first)});
    }
    return parts;
  }

  void paint(std::span<const Visible> visible, const View& pixels, const Pixel& zero,
             const Processor& processor) const {
    if (processor.gpu != nullptr) return paint_on_gpu(visible, pixels, zero, processor);
    paint_on_cpu(visible, pixels, zero, processor.scratch);
  }

  /// Rows are cleared just ahead of the objects, which then find them in the cache.
  void paint_on_cpu(std::span<const Visible> visible, const View& pixels, const Pixel& zero,
                    Scratch& scratch) const {
    Box uncleared = pixels.box;
    for (const auto& [key, id, object] : visible) {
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
    for (const auto& [key, id, object] : visible) {
      objects.push_back(object);
      ids.push_back(id);
    }
    processor.fill(pixels, zero);
    if (!objects.empty()) paint_.cuda(objects, ids, pixels, *processor.gpu);
  }

  const Paint& paint_;
  NumberStep* numbers_;                     ///< Null if a table has the values.
  std::vector<std::vector<Index>> owners_;  ///< The tiles whose objects may reach into each.
};

}  // namespace

void lower(const Site& site, const Paint& paint, Schedule& schedule) {
  NumberStep* numbers = site.inputs.size() == 1 ? &schedule.add<NumberStep>(site) : nullptr;
  schedule.add<PaintStep>(site.in_phase(site.phase + 1), paint, numbers);
}

}  // namespace tilewave::detail
