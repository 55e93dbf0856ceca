#include "support/cases.hpp"
#include "tilewave/extend.hpp"
#include "tilewave/graph/dag.hpp"

namespace tilewave::test {
namespace {

using testing::HasSubstr;

enum class Mode { fast, exact };
struct Options {
  double sigma = 1.5;
  int turns = 2;
  Mode mode = Mode::exact;
  std::vector<double> taps{1, 2};
  std::optional<Box> box;
};

const Fields<Options> fields{Param<&Options::sigma>{"sigma", "", 0, 9},
                             Param<&Options::turns>{"turns", "", 1, 5},
                             Param<&Options::mode>{.name = "mode", .choices = {"fast", "exact"}},
                             Param<&Options::taps>{"taps"}, Param<&Options::box>{"box"}};

TEST(Fields, GiveDefaultsChecksAndTheStructAgain) {
  const std::vector<Parameter> parameters = fields.parameters();
  EXPECT_EQ(parameters[0].fallback->number(), 1.5);
  EXPECT_EQ(parameters[2].fallback->text(), "exact");
  EXPECT_FALSE(parameters[4].fallback);
  EXPECT_THAT(error_of<UsageError>([&] { parameters[1].checked(2.5); }),
              HasSubstr("turns must be a whole number from 1"));
  EXPECT_THAT(error_of<UsageError>([] { fields.check({.sigma = 10}); }), HasSubstr("sigma"));

  const Options given{0.25, 3, Mode::fast, {0.1, 1e-300, 3}, Box::at({1, 2}, {3, 4})};
  const Options back = fields.options(fields.arguments(given));
  EXPECT_EQ(std::tie(back.sigma, back.turns, back.mode, back.taps, back.box),
            std::tie(given.sigma, given.turns, given.mode, given.taps, given.box));
  EXPECT_TRUE(fields.are_usual({}));
  EXPECT_FALSE(fields.are_usual({.box = given.box}));
}

TEST(Declarations, CostsFollowTheArguments) {
  Workflow flow;
  const Image image = flow.read(memory_source(Raster({9, 9}, grey_format)));
  const auto cost = [](const Image& result) { return detail::NodeAccess::data(result).cost; };
  EXPECT_GT(cost(gaussian(image, 30)), 8 * cost(gaussian(image, 1)));
  EXPECT_GT(cost(median(image, square(7))), 8 * cost(median(image, square(1))));
  EXPECT_GT(cost(erode(image, disc(20))), 8 * cost(erode(image, disc(1))));
}

TEST(Declarations, EqualPolygonsAreOneNode) {
  Workflow flow;
  const Objects objects = find_objects(flow.read(memory_source(Raster({9, 9}, binary_format))));
  const auto inside = [&](double x) {
    return select_inside(objects, {Polygon{{{0, 0}, {x, 0}, {0, 5}}}});
  };
  EXPECT_TRUE(inside(5).is_same_as(inside(5)));
  EXPECT_FALSE(inside(5).is_same_as(inside(5.000001)));
}

}  // namespace
}  // namespace tilewave::test
