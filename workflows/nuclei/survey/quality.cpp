#include "tilewave/workflows/nuclei/survey/quality.hpp"

#include <opencv2/imgproc.hpp>

#include "tilewave/opencv.hpp"
#include "tilewave/pathology.hpp"
#include "tilewave/workflows/nuclei/survey/patches.hpp"

namespace tilewave::detail {
namespace {

/// It divides the side of the sample's patches, where those are at 0.5 um.
constexpr int block_side = 64;

/// The mean square of the second differences between pixels so far apart, along both axes.
double roughness(const cv::Mat1b& block, int lag) {
  int sum_of_rows = 0;
  double sum = 0;
  for (int y = lag; y < block.rows - lag; ++y, sum += std::exchange(sum_of_rows, 0)) {
    const std::uint8_t* row = block[y];
    const std::uint8_t* above = block[y - lag];
    const std::uint8_t* below = block[y + lag];
    for (int x = lag; x < block.cols - lag; ++x) {
      const auto across = static_cast<std::int16_t>(row[x - lag] - 2 * row[x] + row[x + lag]);
      const auto down = static_cast<std::int16_t>(above[x] - 2 * row[x] + below[x]);
      sum_of_rows += across * across + down * down;
    }
  }
  return sum / (2.0 * (block.rows - 2 * lag) * (block.cols - 2 * lag));
}

/// Blur takes more from the fine detail than from the coarse. Noise adds as much to every lag, and
/// so drops out of their differences.
bool is_blurred(const cv::Mat1b& block) {
  constexpr double featureless = 100;
  constexpr double ratio_at_a_blur_of_1_6_pixels = 0.055;
  const double finest = roughness(block, 1);
  const double coarse = roughness(block, 6) - finest;
  return coarse < featureless ||
         roughness(block, 2) - finest < ratio_at_a_blur_of_1_6_pixels * coarse;
}

/// Of the blocks that are mostly tissue. A sample's blocks keep within its patches.
double blurred_share(const cv::Mat1b& grey, const cv::Mat1b& tissue, int patches) {
  const auto starts = [&](int length) {
    std::vector<int> all;
    for (int patch = 0; patch < patches; ++patch) {
      const int end = (patch + 1) * length / patches;
      for (int start = patch * length / patches; start + block_side <= end;)
        all.push_back(std::exchange(start, start + block_side));
    }
    return all;
  };
  double blocks = 0;
  double blurred = 0;
  for (const int y : starts(grey.rows)) {
    for (const int x : starts(grey.cols)) {
      const cv::Rect block(x, y, block_side, block_side);
      if (2 * cv::countNonZero(tissue(block)) < block.area()) continue;
      ++blocks;
      blurred += is_blurred(grey(block)) ? 1 : 0;
    }
  }
  return blocks > 0 ? blurred / blocks : NAN;
}

double strong_end_of(std::vector<double> densities) {
  if (densities.empty()) return NAN;
  const auto chosen = densities.begin() + std::ssize(densities) * 95 / 100;
  std::nth_element(densities.begin(), chosen, densities.end());
  return std::round(1000 * std::max(0.0, *chosen)) / 1000;
}

std::array<double, 2> strengths_of(const cv::Mat3b& rgb, const cv::Mat1b& tissue,
                                   const Stains& stains, const std::array<double, 3>& gains) {
  const cv::Vec3d first = cv::normalize(cv::Vec3d(stains.first.data()));
  const cv::Vec3d second = cv::normalize(cv::Vec3d(stains.second.data()));
  const cv::Vec3d neither = first.cross(second);
  const std::array<cv::Vec3d, 2> unmix{second.cross(neither) / neither.dot(neither),
                                       neither.cross(first) / neither.dot(neither)};
  std::array<std::vector<double>, 2> densities;
  for (std::size_t at = 0; at < rgb.total(); at += rgb.total() >> 14 | 1) {
    const cv::Point place(static_cast<int>(at % rgb.cols), static_cast<int>(at / rgb.cols));
    if (tissue(place) == 0) continue;
    cv::Vec3d absorbed;
    for (int colour = 0; colour < 3; ++colour)
      absorbed[colour] = -std::log10(std::max(1.0, rgb(place)[colour] * gains.at(colour)) / 255);
    for (const int stain : {0, 1}) densities.at(stain).push_back(unmix.at(stain).dot(absorbed));
  }
  return {strong_end_of(densities[0]), strong_end_of(densities[1])};
}

}  // namespace

std::vector<std::pair<std::string, double>> judge_quality(const Survey& survey,
                                                          const Raster& sample,
                                                          SecondStain second) {
  if (survey.glow) return {{"nuclear_strength", survey.glow->range}};
  const cv::Mat3b rgb = to_mat(sample.view());
  cv::Mat1b grey;
  cv::cvtColor(rgb, grey, cv::COLOR_RGB2GRAY);
  const auto [red, green, blue] = survey.glass.colour;
  // Neither glass, nor the black that some scanners fill with.
  const cv::Mat1b tissue =
      (grey < 0.93 * (0.299 * red + 0.587 * green + 0.114 * blue)) & (grey > 8);
  const bool has_dab = second == SecondStain::dab;
  const auto [first, other] = strengths_of(
      rgb, tissue, has_dab ? haematoxylin_and_dab : haematoxylin_and_eosin, survey.glass.gains());
  return {{"blurred_fraction", blurred_share(grey, tissue, survey.patches ? patches_across : 1)},
          {"pen_fraction", survey.pen_fraction},
          {"haematoxylin_strength", first},
          {has_dab ? "dab_strength" : "eosin_strength", other}};
}

}  // namespace tilewave::detail
