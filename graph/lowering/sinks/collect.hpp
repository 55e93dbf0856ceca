#pragma once

#include <mutex>

#include "tilewave/graph/execution/step.hpp"

namespace tilewave::detail {

/// Puts a whole image together in the first rank's memory.
class CollectStep final : public Step {
 public:
  /// `then` runs on every rank, once the image is complete on the first.
  CollectStep(const Site& where, std::function<void(CollectStep&)> then)
      : Step(where), then_(std::move(then)) {}

  void begin() override;
  void finish() override;
  /// Gives the other ranks the image too.
  void broadcast();

  Raster pixels;
  std::optional<View> target;  ///< In place of those, for one rank.

 private:
  void submit(Index tile, const std::vector<Window>& windows) override;
  void allocate();

  std::function<void(CollectStep&)> then_;
  std::mutex mutex_;
};

}  // namespace tilewave::detail
