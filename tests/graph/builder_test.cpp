#include "support/cases.hpp"

namespace tilewave::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Builder : public testing::Test {
 protected:
  Image blank(Size size, PixelFormat format) {
    return flow.read(memory_source(Raster(size, format)));
  }

  Workflow flow;
  Image rgb = blank({20, 10}, rgb_format);
  Image red = channel(rgb, 0);
};

TEST_F(Builder, RefusesWrongInputsAndNamesTheCause) {
  const auto refusal = error_of<UsageError>;
  EXPECT_EQ(refusal([&] { fill_holes(red); }), "fill-holes: mask must be binary, not uint8");
  EXPECT_EQ(refusal([&] { grey(red); }), "grey: image must be uint8 with 3 channels, not uint8");
  EXPECT_EQ(refusal([&] {
              red - blank({5, 5}, grey_format);
            }),
            "subtract: its inputs must be of one size, not 20 x 10 and 5 x 5");
  EXPECT_EQ(refusal([&] {
              reconstruct(red, blank({20, 10}, {SampleType::uint16}));
            }),
            "reconstruct: its inputs must be of one type, not uint8 and uint16");
  EXPECT_EQ(refusal([&] {
              red - Workflow().read(memory_source(Raster({20, 10}, grey_format)));
            }),
            "subtract: its inputs belong to different workflows");
  EXPECT_EQ(refusal([&] { Workflow().collect(red); }),
            "collect: its input belongs to another workflow");
  EXPECT_EQ(refusal([&] { const Objects objects(red); }), "channel gives an image, not objects");
}

TEST_F(Builder, RefusesWrongParametersAndNamesTheCause) {
  const auto refusal = error_of<UsageError>;
  EXPECT_EQ(refusal([&] { channel(rgb, 3); }),
            "channel: there is no channel 3 in uint8 with 3 channels");
  EXPECT_EQ(refusal([&] { erode(red, square(-1)); }),
            "erode: radius must be a whole number from 0 up to 1000, not -1");
  EXPECT_EQ(refusal([&] { red + NAN; }), "add-number: value must be a number, not nan");
  EXPECT_EQ(refusal([&] {
              filter_by_area(red > 0, {9, 3});
            }),
            "area-filter: max-area must be above min-area");
  EXPECT_THAT(refusal([&] {
                crop(red, Box::at({15, 0}, {6, 6}));
              }),
              HasSubstr("do not lie within"));
  EXPECT_THAT(refusal([&] { flow.write(red, "a.gif"); }),
              HasSubstr("a.gif: an image's name must end in"));
  EXPECT_THAT(refusal([&] { flow.write(label(red > 0), "a.png"); }),
              HasSubstr("write .ome.tif instead"));
  EXPECT_THAT(refusal([&] { flow.collect(red).get(); }), HasSubstr("before its workflow had run"));
  EXPECT_THAT(refusal([&] { run_workflow(flow, {.tile = 1}); }),
              HasSubstr("the tile size must be from 4"));
  EXPECT_THAT(refusal([] { const Runtime second; }), HasSubstr("only one Runtime"));
}

TEST_F(Builder, RefusesTwoOutputsOfOneName) {
  flow.write(red, "twice.png");
  EXPECT_THAT(error_of<UsageError>([&] { flow.write(rgb, "./twice.png"); }),
              HasSubstr("another output"));
}

TEST_F(Builder, MergesEqualSubgraphsAndOnlyThose) {
  const auto chain = [&](int radius) {
    return fill_holes(open(channel(rgb, 0), octagon(radius)) > 3);
  };
  EXPECT_TRUE(chain(2).is_same_as(chain(2)));
  EXPECT_FALSE(chain(2).is_same_as(chain(3)));
  EXPECT_FALSE((red > 0.1).is_same_as(red > std::nextafter(0.1, 1)));
  EXPECT_FALSE((red - invert(red)).is_same_as(invert(red) - red));
  EXPECT_FALSE(blank({2, 2}, grey_format).is_same_as(blank({2, 2}, grey_format)));
}

TEST_F(Builder, DropsAGateThatRepeatsTheOneBeforeAndNoOther) {
  const Image cells = blank({4, 2}, binary_format);
  const Image kept = keep_where(rgb, cells, 255);
  EXPECT_TRUE(keep_where(kept, cells, 255).is_same_as(kept));
  EXPECT_FALSE(keep_where(kept, cells, 254).is_same_as(kept));
  EXPECT_FALSE(keep_where(kept, ~cells, 255).is_same_as(kept));
  EXPECT_FALSE(keep_where(invert(kept), cells, 255).is_same_as(invert(kept)));
}

TEST_F(Builder, DrawsOnlyLiveNodesWithTheirGroups) {
  dilate(red, cross());
  flow.write(erode(red, cross()) > 9, R"(a "quoted\" name.png)");
  const std::string dot = flow.to_dot();
  EXPECT_THAT(dot, HasSubstr(R"(radius=1 shape=diamond\n20 x 10, uint8)"));
  EXPECT_THAT(dot, HasSubstr(R"(a \"quoted\\\" name.png)"));
  EXPECT_THAT(dot, HasSubstr("subgraph cluster_"));
  EXPECT_THAT(dot, Not(HasSubstr("dilate")));
}

TEST(Declarations, HaveUniqueNamesAndHelp) {
  std::string previous;
  ASSERT_GT(operations().size(), 20);
  for (const Operation* operation : operations()) {
    const Declaration& declared = operation->declaration();
    EXPECT_LT(previous, declared.name);
    EXPECT_NE(declared.summary, "") << declared.name;
    for (const Parameter& parameter : declared.parameters)
      EXPECT_NE(parameter.help, "") << declared.name;
    previous = declared.name;
  }
}

}  // namespace
}  // namespace tilewave::test
