#include "support/cases.hpp"

namespace tilewave::test {
namespace {

Raster plain_blur_along(const Raster& image, Index Point::*axis, double sigma) {
  const auto radius = static_cast<Index>(std::ceil(3 * sigma));
  const Point last = Box::of(image.size()).end - Point{1, 1, 1};
  return plain::make(
      image.size(), {SampleType::float32, image.format().channels}, [&](Point at, int channel) {
        double sum = 0;
        double total = 0;
        for (Index away = -radius; away <= radius; ++away) {
          Point from = at;
          from.*axis = std::clamp<Index>(at.*axis + away, 0, last.*axis);
          const double weight = std::exp(-static_cast<double>(away * away) / (2 * sigma * sigma));
          sum += weight * image.get(from, channel);
          total += weight;
        }
        return sum / total;
      });
}

TEST(Gaussian, MatchesPlainVersion) {
  for_each_case(
      24,
      [](Case& trial) {
        const PixelFormat format{trial.one_of({SampleType::uint8, SampleType::uint16,
                                               SampleType::int16, SampleType::float32}),
                                 trial.one_of({1, 3})};
        Raster pixels = trial.image(format);
        const double sigma = trial.one_of({0.3, 1.0, 4.5});
        const Image blurred = gaussian(trial.input(pixels, 9), sigma);
        const Raster exact =
            plain_blur_along(plain_blur_along(pixels, &Point::x, sigma), &Point::y, sigma);
        const bool is_float = format.type == SampleType::float32;
        const auto result = trial.flow.collect(blurred);
        trial.run();
        double worst = 0;
        double largest = 0;
        for (const Point at : plain::pixels_of(trial.size)) {
          for (int channel = 0; channel < format.channels; ++channel) {
            worst =
                std::max(worst, std::abs(result.get().get(at, channel) - exact.get(at, channel)));
            largest = std::max(largest, std::abs(pixels.get(at, channel)));
          }
        }
        EXPECT_LE(worst, (is_float ? 0 : 0.505) + 2e-6 * largest);
      },
      60);
}

TEST(Median, MatchesPlainVersion) {
  for_each_case(
      24,
      [](Case& trial) {
        Raster pixels = trial.image(
            {trial.one_of({SampleType::uint8, SampleType::uint16}), trial.one_of({1, 1, 3})});
        const int radius = trial.one_of({1, 2});
        const Image filtered = median(trial.input(pixels), square(radius), {BorderRule::nearest});
        trial.expect(filtered, plain::make(trial.size, pixels.format(), [&](Point at, int channel) {
                       std::vector<double> window;
                       for (const Point step : plain::pixels_of({2 * radius + 1, 2 * radius + 1})) {
                         const Point from{
                             std::clamp<Index>(at.x + step.x - radius, 0, trial.size.width - 1),
                             std::clamp<Index>(at.y + step.y - radius, 0, trial.size.height - 1)};
                         window.push_back(pixels.get(from, channel));
                       }
                       std::sort(window.begin(), window.end());
                       return window[window.size() / 2];
                     }));
      },
      100);
}

TEST(ThinOut, KeepsEveryNthPixel) {
  for_each_case(
      12,
      [](Case& trial) {
        Raster pixels = trial.image({trial.numeric_type(), trial.one_of({1, 3})});
        const Index step = trial.between(1, std::max(trial.size.width, trial.size.height) / 8 + 1);
        const Size size{divide_up(trial.size.width, step), divide_up(trial.size.height, step)};
        const Image thin = thin_out(trial.input(pixels), size.pixels());
        trial.expect(thin, plain::make(size, pixels.format(), [&](Point at, int channel) {
                       return pixels.get({at.x * step, at.y * step}, channel);
                     }));
      },
      60);
}

}  // namespace
}  // namespace tilewave::test
