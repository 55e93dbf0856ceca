#pragma once

#include <gmock/gmock.h>

#include <random>

#include "support/plain.hpp"

namespace tilewave::test {

Runtime& runtime();
/// On the devices that TILEWAVE_TEST_DEVICES names: all, cpu or gpu.
Report run_workflow(const Workflow& flow, RunOptions options = {});

/// One seeded trial of a property: an image size, a tile size, an instruction set, a partitioner,
/// and a workflow whose results are compared with plain ones when the trial ends.
class Case {
 public:
  explicit Case(int number, Index longest_side);

  Index between(Index lowest, Index highest);
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  Connectivity connectivity() { return one_of({Connectivity::four, Connectivity::eight}); }
  SampleType numeric_type();

  /// Trials take turns at: empty, full, a spiral, noise, blobs, rings and a chequerboard.
  Raster mask();
  /// Noise over the type's whole range, or such a mask in a few shades.
  Raster image(PixelFormat format);

  /// Adds an input. In some trials, a part of it is replaced by `fill` and its tiles are constant,
  /// so `pixels` may change.
  Image input(Raster& pixels, double fill = 0);
  /// Adds an output, and returns what reads it after a run.
  std::function<Raster()> output(const Image& image);
  void expect(const Image& tiled, Raster plain, double tolerance = 0);
  void run();

  std::string description;
  Size size;
  Index tile = 0;
  std::optional<Index> ghost;
  Decomposition decomposition;
  Workflow flow;

 private:
  struct Expectation {
    std::function<Raster()> tiled;
    Raster plain;
    double tolerance;
  };

  int number_;
  bool is_lent_;  ///< Whether inputs and outputs lie in fenced memory of its own.
  Partitioner partitioner_;
  std::mt19937_64 random_;
  std::vector<Expectation> expectations_;
};

/// `TILEWAVE_TEST_SEED` picks another series of trials, and `TILEWAVE_TEST_CASES` limits their
/// number.
void for_each_case(int count, const std::function<void(Case&)>& property, Index longest_side = 150);

/// A source that is read as a file is, tile by tile, whereas a `memory_source` may be lent.
SourcePtr source_in_tiles(Raster pixels);

/// A corridor one pixel wide that winds from the top left corner to the centre.
Raster spiral(Size size);

testing::AssertionResult same_pixels(const Raster& actual, const Raster& expected,
                                     double tolerance = 0);

/// Runs `work`, and returns the message of the `Kind` that it throws.
template <class Kind>
std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Kind& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace tilewave::test
