#include "support/cases.hpp"

namespace tilewave::test {
namespace {

/// A textbook solver, which shares no code with the library. Each channel is a `Field`.
class PlainDiffusion {
 public:
  PlainDiffusion(Size size, const DiffusionOptions& options)
      : options_(options),
        extents_{size.width, size.height, size.depth},
        strides_{1, size.width, size.width * size.height},
        axes_(size.depth > 1 ? 3 : 2),
        spacing_{options.spacing->x, options.spacing->y, options.spacing->z} {
    const double finest = *std::min_element(spacing_.begin(), spacing_.begin() + axes_);
    for (double& length : spacing_) length /= finest;
  }

  Raster run(const Raster& image) const {
    std::vector<Field> channels(image.format().channels);
    for (int channel = 0; channel < std::ssize(channels); ++channel) {
      for (const Point at : plain::pixels_of(image.size()))
        channels[channel].push_back(image.get(at, channel));
    }
    for (int step = 0; step < options_.steps; ++step) {
      const Field g = diffusivity(channels);
      for (Field& u : channels) {
        Field mean(u.size());
        for (int axis = 0; axis < axes_; ++axis) add_solution(u, g, axis, mean);
        u = mean;
      }
    }
    return plain::make(image.size(), {SampleType::float32, image.format().channels},
                       [&](Point at, int channel) {
                         return channels[channel][at.x + at.y * strides_[1] + at.z * strides_[2]];
                       });
  }

 private:
  using Field = std::vector<double>;

  Index place(Index pixel, int axis) const { return pixel / strides_[axis] % extents_[axis]; }

  double reflected(const Field& field, Index pixel, int axis, Index offset) const {
    Index to = place(pixel, axis) + offset;
    while (to < 0 || to >= extents_[axis]) to = to < 0 ? -1 - to : 2 * extents_[axis] - 1 - to;
    return field[pixel + (to - place(pixel, axis)) * strides_[axis]];
  }

  Field blurred(const Field& field, int axis) const {
    const double sigma = options_.sigma / spacing_[axis];
    const auto radius = static_cast<Index>(std::ceil(3 * sigma));
    if (radius == 0) return field;
    Field result(field.size());
    for (Index pixel = 0; pixel < std::ssize(field); ++pixel) {
      double total = 0;
      for (Index offset = -radius; offset <= radius; ++offset) {
        const double weight = std::exp(-std::pow(static_cast<double>(offset) / sigma, 2) / 2);
        result[pixel] += weight * reflected(field, pixel, axis, offset);
        total += weight;
      }
      result[pixel] /= total;
    }
    return result;
  }

  Field diffusivity(const std::vector<Field>& channels) const {
    Field g(channels[0].size());
    for (Field smooth : channels) {
      for (int axis = 0; axis < axes_; ++axis) smooth = blurred(smooth, axis);
      for (Index pixel = 0; pixel < std::ssize(g); ++pixel) {
        for (int axis = 0; axis < axes_; ++axis) {
          const double rise =
              reflected(smooth, pixel, axis, 1) - reflected(smooth, pixel, axis, -1);
          g[pixel] += std::pow(rise / (2 * spacing_[axis]) / options_.lambda, 2);
        }
      }
    }
    for (double& s : g) {
      s = options_.diffusivity == Diffusivity::weickert ? 1 - std::exp(-3.31488 / std::pow(s, 4))
                                                        : 1 / (1 + s);
    }
    return g;
  }

  void add_solution(const Field& u, const Field& g, int axis, Field& mean) const {
    const Index length = extents_[axis];
    const Index stride = strides_[axis];
    for (Index start = 0; start < std::ssize(u); ++start) {
      if (place(start, axis) != 0) continue;
      Field coupling(length + 1);
      for (Index at = 1; at < length; ++at) {
        coupling[at] = axes_ * options_.tau *
                       (g[start + (at - 1) * stride] + g[start + at * stride]) / 2 /
                       std::pow(spacing_[axis], 2);
      }
      Field diagonal(length);
      Field x(length + 1);
      for (Index at = 0; at < length; ++at) {
        diagonal[at] = 1 + coupling[at] + coupling[at + 1];
        x[at] = u[start + at * stride];
        if (at == 0) continue;
        diagonal[at] -= coupling[at] * coupling[at] / diagonal[at - 1];
        x[at] += coupling[at] * x[at - 1] / diagonal[at - 1];
      }
      for (Index at = length - 1; at >= 0; --at) {
        x[at] = (x[at] + coupling[at + 1] * x[at + 1]) / diagonal[at];
        mean[start + at * stride] += x[at] / axes_;
      }
    }
  }

  DiffusionOptions options_;
  std::array<Index, 3> extents_;
  std::array<Index, 3> strides_;
  int axes_;
  std::array<double, 3> spacing_;
};

struct Summary {
  double lowest = INFINITY;
  double highest = -INFINITY;
  double mean = 0;
  double variance = 0;
};

Summary summary_of(const Raster& image, int channel) {
  Summary summary;
  const auto pixels = static_cast<double>(image.size().pixels());
  for (const Point at : plain::pixels_of(image.size())) {
    summary.lowest = std::min(summary.lowest, image.get(at, channel));
    summary.highest = std::max(summary.highest, image.get(at, channel));
    summary.mean += image.get(at, channel) / pixels;
  }
  for (const Point at : plain::pixels_of(image.size()))
    summary.variance += std::pow(image.get(at, channel) - summary.mean, 2) / pixels;
  return summary;
}

Raster flat_or_deep(Case& trial) {
  if (trial.between(0, 2) == 0) {
    trial.size = {1 + trial.size.width % 37, 1 + trial.size.height % 13, trial.between(2, 11)};
    trial.tile = trial.between(5, 12);
  }
  return trial.image({SampleType::uint8, trial.one_of({1, 1, 2, 3})});
}

TEST(Diffusion, MatchesAPlainSolver) {
  for_each_case(
      24,
      [](Case& trial) {
        Raster pixels = flat_or_deep(trial);
        const Image image = trial.input(pixels);
        const DiffusionOptions options{
            .lambda = trial.one_of({3.0, 12.0, 60.0}),
            .sigma = trial.one_of({0.0, 0.6, 1.0, 2.5}),
            .tau = trial.one_of({0.2, 5.0, 1000.0}),
            .steps = trial.one_of({1, 3}),
            .diffusivity = trial.one_of({Diffusivity::weickert, Diffusivity::perona_malik}),
            .spacing = trial.one_of<Lengths>({1, {0.5, 0.5, 2}, {3, 2, 1}}),
            .as_float32 = true};
        trial.expect(diffuse(image, options), PlainDiffusion(trial.size, options).run(pixels),
                     255e-4);
      },
      90);
}

TEST(Diffusion, KeepsTheMeanAndTheRangeAndLowersTheVarianceForAnyStep) {
  for_each_case(
      12,
      [](Case& trial) {
        const Raster pixels = flat_or_deep(trial);
        Workflow flow;
        const auto result = flow.collect(diffuse(
            flow.read(memory_source(pixels)),
            {.tau = trial.one_of({0.25, 30.0, 1000.0, 1e12}), .steps = 2, .as_float32 = true}));
        run_workflow(flow, {.tile = trial.tile, .decomposition = trial.decomposition});
        for (int channel = 0; channel < pixels.format().channels; ++channel) {
          const Summary before = summary_of(pixels, channel);
          const Summary after = summary_of(result.get(), channel);
          EXPECT_NEAR(after.mean, before.mean, 2e-5);
          EXPECT_GE(after.lowest, before.lowest);
          EXPECT_LE(after.highest, before.highest);
          EXPECT_LE(after.variance, before.variance);
        }
      },
      90);
}

TEST(Diffusion, RefusesWhatWouldSpreadOverTheWholeImage) {
  for (const double odd : {NAN, INFINITY, -INFINITY}) {
    Raster pixels({20, 20}, {SampleType::float32, 2});
    pixels.set({13, 17}, odd, 1);
    Workflow flow;
    flow.collect(diffuse(flow.read(memory_source(pixels)), {.steps = 1}));
    EXPECT_THAT(error_of<Error>([&] { run_workflow(flow, {.tile = 8}); }),
                testing::HasSubstr("NaN or infinite"));
  }
}

}  // namespace
}  // namespace tilewave::test
