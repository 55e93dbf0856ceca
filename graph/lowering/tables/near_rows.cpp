#include "tilewave/graph/patterns/near_rows.hpp"

#include "tilewave/core/geometry/point_grid.hpp"
#include "tilewave/core/tables/rows_view.hpp"
#include "tilewave/graph/lowering/lower.hpp"

namespace tilewave::detail {
namespace {

using Row = NearRows::Row;

Place place_of(Row row, const NearRows& near) {
  return {row[0] * near.spacing[0], row[1] * near.spacing[1], row[2] * near.spacing[2]};
}

/// So that no rounding leaves out the row from which a distance came.
double widened(double distance) { return distance * (1 + 1e-9) + 1e-6; }

struct TileBounds {
  Index tile;
  Bounds own;     ///< Of its rows.
  Bounds wanted;  ///< Of all rows that can matter to them. Empty while that is not known.
};

class BoundsStep final : public Step {
 public:
  BoundsStep(const Site& where, const NearRows& near)
      : Step(where), near_(near), found_(grid.count()) {}

  void finish() override {
    run.queue.barrier();
    std::erase_if(found_, [](const TileBounds& tile) { return tile.own.empty(); });
    all = run.ranks().concatenate(found_);
    for (TileBounds& tile : all) {
      if (tile.wanted.empty())
        tile.wanted.include(tile.own.low, widened(std::max(near_.radius, bound_for_lone(tile))));
    }
  }

  std::vector<TileBounds> all;  ///< The tiles that have rows.

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    if (!windows[0].tile().datum) return;
    Task task = task_for(tile, "bounds");
    task.body = [this, tile, input = task.read(windows[0].tile().datum)](TaskContext& context) {
      const RowsView rows(context.bytes(input));
      std::vector<Place> places(rows.size());
      for (Index row = 0; row < rows.size(); ++row) places[row] = place_of(rows[row], near_);
      const PointGrid points(places);
      TileBounds bounds{tile};
      for (Index row = 0; row < rows.size(); ++row) {
        bounds.own.include(places[row]);
        if (rows.size() > 1)
          bounds.wanted.include(places[row], widened(std::max(near_.radius, points.nearest(row))));
      }
      found_[tile] = bounds;
    };
    run.queue.submit(std::move(task));
  }

  /// For a tile of one row: no row of another tile lies beyond the far corner of that one's bounds.
  double bound_for_lone(const TileBounds& lone) const {
    double least = INFINITY;
    for (const TileBounds& other : all) {
      Place far;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double own = lone.own.low[axis];
        far[axis] = std::max(own - other.own.low[axis], other.own.high[axis] - own);
      }
      if (other.tile != lone.tile) least = std::min(least, squared_distance(far, {}));
    }
    return all.size() > 1 ? std::sqrt(least) : 0;
  }

  const NearRows& near_;
  std::vector<TileBounds> found_;
};

class NearRowsStep final : public Step {
 public:
  NearRowsStep(const Site& where, const NearRows& near, const BoundsStep& bounds)
      : Step(where), near_(near), bounds_(bounds), wanted_(grid.count()), sources_(grid.count()) {
    supplies(site.output);
  }

  void begin() override {
    std::vector<std::vector<const TileBounds*>> holders(grid.count());
    for (const TileBounds& tile : bounds_.all)
      grid.visit_under(pixels_of(tile.own), [&](Index under) { holders[under].push_back(&tile); });
    for (const TileBounds& tile : bounds_.all) {
      std::vector<Index>& sources = sources_[tile.tile];
      wanted_[tile.tile] = tile.wanted;
      grid.visit_under(pixels_of(tile.wanted), [&](Index under) {
        for (const TileBounds* other : holders[under]) {
          if (other != &tile && other->own.meets(tile.wanted)) sources.push_back(other->tile);
        }
      });
      std::sort(sources.begin(), sources.end());
      sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
      sources.insert(sources.begin(), tile.tile);
    }
  }

  std::vector<Need> needs(Index tile) const override {
    std::vector<Need> all;
    for (const Index source : sources_[tile]) all.push_back({site.inputs[0], grid.box(source)});
    return all;
  }

 private:
  /// At least one pixel, also for places beyond the image.
  Box pixels_of(const Bounds& bounds) const {
    const auto pixel = [&](const Place& place) {
      const auto along = [&](int axis, Index length) {
        return static_cast<Index>(
            std::clamp(place[axis] / near_.spacing[axis], 0.0, static_cast<double>(length - 1)));
      };
      const Size size = grid.image_size();
      return Point{along(0, size.width), along(1, size.height), along(2, size.depth)};
    };
    return {pixel(bounds.low), pixel(bounds.high) + Point{1, 1, 1}};
  }

  void submit(Index tile, const std::vector<Window>& windows) override {
    if (windows.empty()) {
      site.output->put(tile, {});
      return;
    }
    Task task = task_for(tile);
    std::vector<Input> inputs;
    inputs.reserve(windows.size());
    for (const Window& window : windows) inputs.push_back(task.read(window.tile().datum));
    const DatumPtr result = site.output->new_variable_datum(tile, task.rank);
    task.body = [this, tile, inputs, output = task.write(result)](TaskContext& context) {
      compute(context, wanted_[tile], inputs, output);
    };
    run.queue.submit(std::move(task));
    site.output->put(tile, {result});
  }

  /// The first input is the tile's own.
  void compute(TaskContext& context, const Bounds& wanted, const std::vector<Input>& inputs,
               Output output) const {
    std::vector<std::pair<RasterKey, Row>> seen;
    std::vector<Place> places;
    for (const Input input : inputs) {
      const RowsView rows(context.bytes(input));
      for (Index row = 0; row < rows.size(); ++row) {
        const Place place = place_of(rows[row], near_);
        if (!wanted.meets({place, place})) continue;
        seen.emplace_back(rows.keys[row], rows[row]);
        places.push_back(place);
      }
    }
    const PointGrid points(std::move(places));
    const RowsView own(context.bytes(inputs[0]));
    const std::size_t width = near_.columns.size();
    const auto values = context.scratch().filled<double>(own.size() * width, 0);
    std::vector<std::pair<RasterKey, Index>> found;
    std::vector<Row> rows;
    for (Index row = 0; row < own.size(); ++row) {
      double least = INFINITY;
      found.clear();
      points.visit_near(row, near_.radius, [&](Index other, double squared) {
        found.emplace_back(seen[other].first, other);
        least = std::min(least, squared);
      });
      std::sort(found.begin(), found.end());
      rows.clear();
      for (const auto& [key, other] : found) rows.push_back(seen[other].second);
      near_.cpu(own[row], rows, found.empty() ? points.nearest(row) : std::sqrt(least),
                values.subspan(row * width, width));
    }
    context.store(output, values, own.keys);
  }

  const NearRows& near_;
  const BoundsStep& bounds_;
  std::vector<Bounds> wanted_;
  std::vector<std::vector<Index>> sources_;
};

}  // namespace

void lower(const Site& site, const NearRows& near, Schedule& schedule) {
  auto& bounds = schedule.add<BoundsStep>(site, near);
  schedule.add<NearRowsStep>(site.in_phase(site.phase + 1), near, bounds);
}

}  // namespace tilewave::detail
