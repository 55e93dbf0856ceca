#pragma once

#include <optional>

#include "tilewave/core/gpu.hpp"
#include "tilewave/core/scratch.hpp"

namespace tilewave::detail {

/// The core or the GPU that runs a task, for the code that serves both. Pixels lie in its memory.
struct Processor {
  /// Gives back the scratch memory of both kinds.
  class Scope {
   public:
    explicit Scope(const Processor& processor) : on_host_(processor.scratch) {
      if (processor.gpu != nullptr) on_gpu_.emplace(*processor.gpu);
    }

   private:
    Scratch::Scope on_host_;
    std::optional<Gpu::Scope> on_gpu_;
  };

  View image(const Box& box, PixelFormat format) const;
  /// The copies, or the boxes, must not overlap where they write.
  void copy(std::span<const PixelCopy> copies) const;
  void copy(const ConstView& from, const View& to) const;
  void fill(const View& view, std::span<const Box> boxes, const Pixel& value) const;
  void fill(const View& view, const Pixel& value) const { fill(view, {&view.box, 1}, value); }

  Scratch& scratch;  ///< Always in main memory.
  Gpu* gpu = nullptr;
};

}  // namespace tilewave::detail
