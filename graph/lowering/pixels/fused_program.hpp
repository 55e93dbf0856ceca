#pragma once

#include "tilewave/core/processor.hpp"
#include "tilewave/graph/dag.hpp"

namespace tilewave::detail {

/// Point and stencil kernels that run one after the other on a tile. Their images are numbered
/// registers: first the inputs, then each kernel's result.
class FusedProgram {
 public:
  struct Instruction {
    const NodeData* node;
    std::vector<int> operands;
    std::vector<const std::vector<double>*> statistics;
    bool checks_halo = false;
  };

  FusedProgram(const std::vector<PixelFormat>& inputs, std::vector<Instruction> instructions,
               std::vector<int> results);

  /// How far around the tile an input's pixels matter.
  Point reach(int input) const { return registers_[input].reach; }
  /// How much room an input needs around the tile: at least its reach.
  Point margin(int input) const { return registers_[input].margin; }

  /// The parts of a tile that a core had best take in turn, so that their images stay in its cache.
  std::vector<Box> strips(const Box& tile) const;

  /// Writes one box of the results. Inputs that have a margin are overwritten outside the image.
  void run(const Box& box, const Box& image, const std::vector<View>& inputs,
           const std::vector<View>& results, const Processor& processor,
           std::span<const std::byte> resource = {}) const;

  /// The results for inputs that are constant as far as they reach, if those are constant too,
  /// at the image's border as well as inside.
  std::optional<std::vector<Pixel>> fold(const std::vector<Pixel>& inputs) const;

 private:
  struct Register {
    PixelFormat format;
    Point reach;
    Point margin;
    /// An earlier one that is done with, and whose memory it takes.
    std::optional<int> follows;
  };

  void reuse_registers(int inputs);

  void execute(const Instruction& instruction, const View& output, const Box& image,
               const std::vector<View>& values, const Processor& processor,
               std::span<const std::byte> resource) const;

  std::vector<Register> registers_;
  std::vector<Instruction> instructions_;
  std::vector<int> results_;
  Point widest_reach_;
};

}  // namespace tilewave::detail
