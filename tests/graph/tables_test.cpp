#include <tilewave/extend.hpp>

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using testing::ElementsAreArray;
using testing::HasSubstr;

/// The components of a trial's mask, both ways.
struct Components {
  explicit Components(Case& trial)
      : mask(trial.mask()),
        image(trial.input(mask)),
        objects(find_objects(image, {Connectivity::four})),
        table(measure(objects, cast(image, SampleType::uint8))),
        regions(plain::regions(mask, Connectivity::four)) {
    std::erase_if(regions, [&](const plain::Region& region) { return mask.get(region[0]) == 0; });
  }

  Raster mask;
  Image image;
  Objects objects;
  Table table;
  std::vector<plain::Region> regions;
};

double area_of(const plain::Region& region) { return static_cast<double>(region.size()); }

TEST(Tables, FiltersOfRowsAndOfObjectsAgree) {
  for_each_case(
      22,
      [](Case& trial) {
        const Components found(trial);
        const Column wanted = found.table["area"] * 2 > 5 && !(found.table["area"] >= 200);
        const Objects kept = filter(found.objects, wanted);
        trial.expect(label(kept), plain::label_by_area(found.mask, 3, 200, Connectivity::four));
        const auto rows = trial.flow.collect(filter(found.table, wanted));
        const auto joined = trial.flow.collect(
            join(found.table, measure(kept, cast(found.image, SampleType::uint8))));
        trial.run();
        std::vector<double> areas;
        for (const plain::Region& region : found.regions) {
          if (region.size() >= 3 && region.size() < 200) areas.push_back(area_of(region));
        }
        EXPECT_THAT(rows.get()["area"], ElementsAreArray(areas));
        EXPECT_THAT(joined.get()["area"], ElementsAreArray(areas));
        EXPECT_THAT(joined.get()["area_2"], ElementsAreArray(areas));
      },
      80);
}

TEST(Tables, AColumnIsPaintedAndGrouped) {
  for_each_case(
      22,
      [](Case& trial) {
        const Components found(trial);
        const Column quarters = found.table["area"] / 4;
        Raster painted(trial.size, {SampleType::float32});
        std::map<Index, double> sums;
        for (const plain::Region& region : found.regions) {
          for (const Point at : region) painted.set(at, area_of(region) / 4);
          sums[std::ssize(region) / 4] += area_of(region);
        }
        trial.expect(paint(quarters), painted);
        const auto groups = trial.flow.summarise_by(found.table, floor(quarters));
        trial.run();
        std::map<Index, double> actual;
        for (const auto& [key, group] : groups.get()) actual[key] = group["area"].sum;
        EXPECT_EQ(actual, sums);
      },
      80);
}

TEST(Tables, NeighboursAverageAColumn) {
  for_each_case(
      22,
      [](Case& trial) {
        const Components found(trial);
        const auto all = trial.flow.collect(
            join(found.table,
                 neighbours(found.objects, {.radius_px = 9.001, .means = {found.table["area"]}})));
        trial.run();
        const auto x = all.get()["x"];
        const auto y = all.get()["y"];
        std::vector<double> means;
        for (std::size_t one = 0; one < x.size(); ++one) {
          double sum = 0;
          double count = 0;
          for (std::size_t other = 0; other < x.size(); ++other) {
            if (other == one || std::hypot(x[one] - x[other], y[one] - y[other]) > 9.001) continue;
            sum += area_of(found.regions[other]);
            ++count;
          }
          means.push_back(count > 0 ? sum / count : NAN);
        }
        EXPECT_THAT(all.get()["area_within_9.001px"],
                    testing::Pointwise(testing::NanSensitiveDoubleEq(), means));
      },
      60);
}

TEST(Tables, AFeatureOfOnesOwnJoinsTheRest) {
  const Feature brightest(
      "brightest", {"brightest"}, [](Object object, const ConstView& image, std::span<double> row) {
        for_each_pixel_of<std::uint8_t>(
            object, image, [&](const auto* pixel) { row[0] = std::max<double>(row[0], *pixel); });
      });
  EXPECT_TRUE(Features("hull,brightest").has("brightest"));
  for_each_case(
      11,
      [&](Case& trial) {
        const Components found(trial);
        Raster grey = trial.image(grey_format);
        const auto rows = trial.flow.collect(
            join(found.table, measure(found.objects, trial.input(grey), {&brightest})));
        trial.run();
        std::vector<double> expected;
        for (const plain::Region& region : found.regions) {
          double& highest = expected.emplace_back(0);
          for (const Point at : region) highest = std::max(highest, grey.get(at));
        }
        EXPECT_THAT(rows.get()["brightest"], ElementsAreArray(expected));
      },
      80);
}

Raster label_block(const ConstView& pixels) {
  return plain::label(Raster(pixels), Connectivity::eight);
}

TEST(Segmenter, KeepsEachObjectOnce) {
  for_each_case(11, [](Case& trial) {
    const Point shift{trial.between(0, 10), trial.between(0, 10)};
    const Raster spots = plain::make(trial.size, grey_format, [&](Point at, int) {
      return std::hypot((at.x + shift.x) % 11 - 5, (at.y + shift.y) % 13 - 6) < 4.5;
    });
    const Objects objects = segment_with("spots", trial.flow.read(source_in_tiles(spots)),
                                         label_block, {.block = trial.between(16, 40), .halo = 12});
    // It is not asked about an image that is all alike.
    if (plain::regions(spots, Connectivity::eight).size() > 1)
      trial.expect(label(objects), plain::label(spots, Connectivity::eight));
  });
}

TEST(Segmenter, RefusesAnObjectThatItWouldCut) {
  Workflow flow;
  const Image line = flow.read(
      memory_source(plain::make({90, 9}, grey_format, [](Point at, int) { return at.y == 4; })));
  flow.collect(count(segment_with("line", line, label_block, {.block = 16, .halo = 8})));
  EXPECT_THAT(error_of<Error>([&] { run_workflow(flow); }), HasSubstr("larger than the halo"));
}

TEST(Tables, MistakesAreNamedBeforeTheRun) {
  Workflow flow;
  const Image image = flow.read(memory_source(Raster({9, 9}, grey_format)), {.mpp = 0.5});
  const Objects bright = find_objects(image > 9);
  const Table table = measure(bright, image);
  const auto refusal = error_of<UsageError>;
  EXPECT_THAT(refusal([&] { table["size"]; }), HasSubstr("circularity"));
  EXPECT_THAT(refusal([&] { table["area_um2"] + table["perimeter_um"]; }), HasSubstr("um2 and um"));
  EXPECT_THAT(refusal([&] { filter(bright, table["area"]); }), HasSubstr("boolean"));
  EXPECT_THAT(refusal([&] { join(table, measure(find_objects(image < 9), image)); }),
              HasSubstr("objects"));
  EXPECT_EQ((table["area_um2"] / table["perimeter_um"]).info().unit, "um2/um");
}

}  // namespace
}  // namespace tilewave::test
