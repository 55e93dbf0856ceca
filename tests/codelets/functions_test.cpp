// The operations themselves are compared with other libraries through the command, by their names.
// Here each C++ function must give the very node that its name gives.

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

class Functions : public testing::Test {
 protected:
  static bool is(const Node& node, const std::string& name, std::vector<Node> inputs,
                 const Arguments& arguments = {}) {
    for (const Operation* operation : operations()) {
      if (operation->declaration().name == name)
        return node.is_same_as((*operation)(std::move(inputs), arguments));
    }
    return false;
  }
  Image blank(PixelFormat format) { return flow.read(memory_source(Raster({40, 30}, format))); }

  Workflow flow;
  Image grey = blank(grey_format);
  Image other = blank(grey_format);
  Image rgb = blank(rgb_format);
};

TEST_F(Functions, OfGeometry) {
  EXPECT_TRUE(
      is(pad(grey, {1, 2, 3}, {4, 5, 6}), "pad", {grey},
         {{"left", 1}, {"top", 2}, {"front", 3}, {"right", 4}, {"bottom", 5}, {"back", 6}}));
  EXPECT_TRUE(is(rotate(grey, 30, Canvas::same, {Sampling::cubic}), "rotate", {grey},
                 {{"degrees", 30}, {"canvas", "same"}, {"sampling", "cubic"}}));
  EXPECT_TRUE(
      is(affine(grey, Affine::scaling({2, 3, 1}, {4, 5, 0}), {7, 8}), "affine", {grey},
         {{"matrix", "2,0,0,4;0,3,0,5;0,0,1,0"}, {"width", 7}, {"height", 8}, {"depth", 1}}));
}

TEST_F(Functions, OfWavefronts) {
  const Arguments four{{"connectivity", 4}};
  EXPECT_TRUE(is(h_minima(grey, 7), "h-minima", {grey}, {{"depth", 7}}));
  EXPECT_TRUE(is(regional_maxima(grey, Connectivity::four), "regional-maxima", {grey}, four));
  EXPECT_TRUE(is(regional_minima(grey, Connectivity::four), "regional-minima", {grey}, four));
  EXPECT_TRUE(is(hysteresis(grey, 3, 9), "hysteresis", {grey}, {{"low", 3}, {"high", 9}}));
  EXPECT_TRUE(is(fill_basins(grey), "fill-basins", {grey}));
  EXPECT_TRUE(is(reconstruct_by_erosion(grey, other), "reconstruct-by-erosion", {grey, other}));
  EXPECT_TRUE(is(watershed(grey, other), "seeded-watershed", {grey, other}));
}

TEST_F(Functions, OfNeighbourhoods) {
  EXPECT_TRUE(
      is(bottom_hat(grey, ball(2)), "bottom-hat", {grey}, {{"shape", "ball"}, {"radius", 2}}));
  EXPECT_TRUE(is(gaussian_derivative(grey, 2, {1, 2}), "gaussian-derivative", {grey},
                 {{"sigma", 2}, {"order-x", 1}, {"order-y", 2}}));
  EXPECT_TRUE(is(convolve(grey, {1, 2, 3}), "convolve", {grey}, {{"kernel", "1,2,3"}}));
  EXPECT_EQ(detect_lines(grey, {.orientations = 4}).response.format().type, SampleType::float32);
}

TEST_F(Functions, OfColours) {
  const Image hsv = rgb_to_hsv(rgb);
  const Image lab = rgb_to_lab(rgb);
  EXPECT_TRUE(is(hsv, "rgb-to-hsv", {rgb}));
  EXPECT_TRUE(is(lab, "rgb-to-lab", {rgb}));
  EXPECT_TRUE(is(hsv_to_rgb(hsv), "hsv-to-rgb", {hsv}));
  EXPECT_TRUE(is(lab_to_rgb(lab), "lab-to-rgb", {lab}));
  EXPECT_TRUE(is(join_channels({grey, other}), "join-channels", {grey, other}));
  EXPECT_TRUE(is(look_up(grey, {4, 5}, SampleType::int16), "look-up", {grey},
                 {{"table", "4,5"}, {"type", "int16"}}));
  EXPECT_TRUE(is(normalise_macenko(rgb), "macenko", {rgb}));
  EXPECT_TRUE(is(normalise_reinhard(rgb), "reinhard", {rgb}));
  EXPECT_TRUE(is(estimate_stains(rgb), "estimate-stains", {rgb}));
}

TEST_F(Functions, OfStatistics) {
  EXPECT_TRUE(is(otsu(grey), "otsu", {grey}));
  EXPECT_TRUE(is(extremes(grey), "extremes", {grey}));
}

}  // namespace
}  // namespace tilewave::test
