#pragma once

#include <any>
#include <functional>
#include <optional>

#include "tilewave/core/resource.hpp"
#include "tilewave/graph/node.hpp"

namespace tilewave {

/// The kinds of input that a pattern can take in one place.
enum class Takes : unsigned {
  nothing = 0,
  mask = 1,
  numbers = 2,  ///< An image that is not binary.
  image = 3,
  objects = 4,
  table = 8,
  statistic = 16,
  regions = 32
};

constexpr Takes operator|(Takes a, Takes b) {
  return static_cast<Takes>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

struct PatternInputs {
  std::vector<Takes> first;
  Takes further = Takes::nothing;  ///< Any number of these may follow.
  std::optional<Takes> last;
  std::size_t most = SIZE_MAX;
  /// The place of one that may have another size, and must be known a phase before the others.
  std::optional<std::size_t> coarse;
  bool same_format = false;
  /// Optional: why it cannot take pixels of that format, or null.
  const char* (*fault_of)(PixelFormat) = nullptr;
};

/// Whether it is a kernel on a tile's pixels, and so may share a task with others.
enum class Fusion { none, alone, chained };

/// What the time of a tile's task grows with. Content is the cost map's density.
enum class Work { pixels, pixels_and_content, content, objects };

/// Which objects or regions a result has, or has rows for.
enum class Keys {
  fresh,   ///< New ones.
  same,    ///< Those of its first input.
  common,  ///< Those that all its inputs have.
  some     ///< Some of those of its first input.
};

/// All that the builder, the planner and the executor know of a pattern. Only its own lowering
/// knows its type.
struct Traits {
  PatternInputs inputs;
  NodeKind result = NodeKind::image;
  /// Without these two, the result has the shape and the format of the first input.
  std::optional<ImageInfo> output;
  std::optional<PixelFormat> format;
  Columns columns;  ///< Of a table.
  Keys keys = Keys::fresh;
  bool has_labels = false;  ///< Whether its objects keep the values of a label image.
  /// How many phases pass between its reading and the first use of its result.
  int phases = 0;
  bool takes_volumes = false;
  bool has_cuda = false;
  Work work = Work::pixels;
  Fusion fusion = Fusion::none;
  std::optional<Point> halo;  ///< Of a fused kernel that looks beyond its own pixel.
  std::optional<Resource> resource;
  /// Whether `RunOptions::ghost` lets it make do with the pixels near a tile.
  bool allows_ghost = false;
  int copies = 1;  ///< Of its result, that it may hold at once.
  /// Whether it takes its pixels straight from a file, without tiles in between.
  bool fetches_from_source = false;
  /// Whether the same call on its own result, with the same further inputs, changes nothing.
  bool is_idempotent = false;
  /// Whether its result is whole at the end of a phase, as a round of `iterate` must be.
  bool ends_round = false;
  bool weighs_link = false;  ///< Whether its plan depends on the network's speed.
  /// If above 0, the tiles' side must be a power of two, and at most this.
  Index largest_power_of_two_tile = 0;
  bool is_sink = false;
  const char* fault = nullptr;  ///< If the pattern's own values are not sound: why.
};

/// Any of the patterns, with its traits.
class Pattern {
 public:
  template <class Chosen>
  requires requires(const Chosen& chosen) {
    { chosen.traits() } -> std::same_as<Traits>;
  }
  // NOLINTNEXTLINE(google-explicit-constructor): each pattern is one.
  Pattern(Chosen chosen)
      : traits_(chosen.traits()), names_(traits_.columns.names()), chosen_(std::move(chosen)) {}

  const Traits& traits() const { return traits_; }
  const std::vector<std::string>& column_names() const { return names_; }
  /// Null if it is another.
  template <class Chosen>
  const Chosen* as() const {
    return std::any_cast<Chosen>(&chosen_);
  }

 private:
  Traits traits_;
  std::vector<std::string> names_;
  std::any chosen_;
};

}  // namespace tilewave
