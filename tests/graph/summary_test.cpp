#include <numeric>

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

/// A column of each kind: wide, tied, constant, partly missing, and missing.
std::vector<double> row_for(Point at) {
  const auto mixed = static_cast<double>((at.x * 7919 + at.y * 104729) % 10007);
  return {(mixed - 5000) * 1234.5, std::floor(mixed / 4000) / 4, -3,
          at.x % 2 == 0 ? mixed / 64 : NAN, INFINITY};
}

void expect_summary_of(std::vector<double> values, const ColumnSummary& column) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::sort(values.begin(), values.end());
  ASSERT_EQ(column.count, values.size());
  EXPECT_EQ(std::accumulate(column.histogram.begin(), column.histogram.end(), Index{0}),
            column.count);
  EXPECT_EQ(std::isnan(column.median), values.empty());
  EXPECT_EQ(std::isnan(column.deviation), values.size() < 2);
  if (values.size() < 2) return;
  const auto count = static_cast<double>(values.size());
  const auto quantile = [&](double share) {
    const double place = share * (count - 1);
    return std::lerp(values[static_cast<Index>(place)],
                     values[static_cast<Index>(std::ceil(place))], place - std::floor(place));
  };
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  EXPECT_THAT(
      (std::array{column.mean, column.deviation, column.minimum, column.lower_quartile,
                  column.median, column.upper_quartile, column.maximum}),
      testing::Pointwise(testing::DoubleNear(1e-6),
                         std::array{mean, std::sqrt(squares / (count - 1)), values.front(),
                                    quantile(0.25), quantile(0.5), quantile(0.75), values.back()}));
}

TEST(Summary, MatchesSortedColumns) {
  const Operation rows(
      {.name = "rows",
       .inputs = {{.name = "objects", .kind = NodeKind::objects}},
       .build = [](const Call& call) {
         return call.emit(Measure{{"a", "b", "c", "d", "e"},
                                  [](Object object, auto, std::span<double> row, Scratch&) {
                                    const std::vector<double> values = row_for(object[0].first());
                                    std::copy(values.begin(), values.end(), row.begin());
                                  }});
       }});
  for_each_case(
      22,
      [&](Case& trial) {
        Raster mask = trial.mask();
        const auto summary = trial.flow.summarise(
            Table(rows({find_objects(trial.input(mask), {Connectivity::four})})));
        trial.run();
        std::vector<std::vector<double>> columns(5);
        for (const plain::Region& region : plain::regions(mask, Connectivity::four)) {
          for (std::size_t column = 0; column < 5 && mask.get(region[0]) != 0; ++column)
            columns[column].push_back(row_for(region[0])[column]);
        }
        EXPECT_EQ(summary.get().rows, columns[0].size());
        for (std::size_t column = 0; column < 5; ++column)
          expect_summary_of(columns[column], summary.get().columns.at(column));
      },
      80);
}

}  // namespace
}  // namespace tilewave::test
