#include "support/cases.hpp"

namespace tilewave::test {
namespace {

TEST(Objects, LabelsMatchPlainVersion) {
  for_each_case(44, [](Case& trial) {
    Raster mask = trial.mask();
    const Image image = trial.input(mask, trial.one_of({0, 1}));
    const Connectivity connectivity = trial.connectivity();
    const Objects objects = find_objects(image, {.connectivity = connectivity});
    double expected_count = 0;
    trial.expect(label(objects), plain::label(mask, connectivity, [&](const plain::Region&) {
                   return ++expected_count > 0;
                 }));
    trial.expect(label(filter_by_area(objects, {3, 200})),
                 plain::label_by_area(mask, 3, 200, connectivity));
    const auto counted = trial.flow.collect(count(objects));
    trial.run();
    EXPECT_THAT(counted.get(), testing::ElementsAre(expected_count));
  });
}

TEST(Objects, LargeOnesAreDroppedAndCountedOnce) {
  for_each_case(22, [](Case& trial) {
    const Raster mask = trial.mask();
    const Index limit = trial.between(1, 40);
    Index dropped = 0;
    const Raster expected =
        plain::label(mask, Connectivity::eight, [&](const plain::Region& region) {
          Box box;
          for (const Point at : region) box = hull(box, Box::at(at, {1, 1}));
          const bool fits = std::max(box.width(), box.height()) <= limit;
          dropped += fits ? 0 : 1;
          return fits;
        });
    Workflow flow;
    const auto labels =
        flow.collect(label(find_objects(flow.read(memory_source(mask)), {.largest_side = limit})));
    EXPECT_EQ(run_workflow(flow, {.tile = trial.tile}).dropped_objects, dropped);
    EXPECT_TRUE(same_pixels(labels.get(), expected));
  });
}

TEST(Objects, DistanceMatchesPlainVersion) {
  for_each_case(
      33,
      [](Case& trial) {
        Raster mask = trial.mask();
        const Image image = trial.input(mask);
        trial.expect(distance(image),
                     plain::make(trial.size, {SampleType::float32},
                                 [&](Point at, int) { return plain::distance_at(mask, at); }));
      },
      70);
}

TEST(Objects, DistanceOfThickObjectsIsExact) {
  for_each_case(6, [](Case& trial) {
    trial.size = {trial.between(120, 260), trial.between(1, 200)};
    trial.tile = 90;
    std::vector<Point> holes(trial.between(1, 6));
    Raster mask = plain::make_mask(trial.size, [](Point) { return true; });
    for (Point& hole : holes) {
      hole = {trial.between(0, trial.size.width - 1), trial.between(0, trial.size.height - 1)};
      mask.set(hole, 0);
    }
    const auto nearest = [&](Point at, int) {
      double best = INFINITY;
      for (const Point hole : holes)
        best = std::min(best, std::hypot(at.x - hole.x, at.y - hole.y));
      return best;
    };
    trial.expect(distance(trial.flow.read(memory_source(mask))),
                 plain::make(trial.size, {SampleType::float32}, nearest));
  });
}

TEST(Objects, WatershedFloodsALongWindingCorridor) {
  Raster mask = spiral({60, 60});
  fill_pixels(mask.view(), Box::of({5, 5}), Pixel(binary_format, 1));
  Workflow flow;
  const auto labels = flow.collect(label(split_touching(flow.read(memory_source(mask)), 0)));
  run_workflow(flow);
  EXPECT_TRUE(same_pixels(labels.get(), plain::split_touching(mask, 0)));
}

TEST(Objects, WatershedMatchesPlainVersion) {
  for_each_case(
      55,
      [](Case& trial) {
        Raster mask = trial.mask();
        const Image image = trial.input(mask);
        const double depth = trial.one_of({0.0, 0.5, 1.0, 1.0, 3.0});
        trial.expect(label(split_touching(image, depth)), plain::split_touching(mask, depth));
      },
      70);
}

}  // namespace
}  // namespace tilewave::test
