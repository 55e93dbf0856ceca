#include "tilewave/graph/iterate.hpp"

#include <fmt/core.h>

#include "tilewave/graph/dag.hpp"

namespace tilewave {
namespace {

using detail::NodeAccess;

Image in_next_phase(const Image& image) {
  if (NodeAccess::data(image).traits().ends_round) return image;
  return Image(NodeAccess::add(
      NodeAccess::dag(image),
      {.name = "iterate", .info = image.info(), .cost = 0, .pattern = detail::EndRound{}}, {image},
      nullptr));
}

}  // namespace

Image iterate(const Image& start, Index times, const std::function<Image(const Image&)>& round) {
  if (times < 0 || times > most_rounds) {
    throw UsageError(fmt::format("iterate: takes 0 to {} rounds, not {}", most_rounds, times));
  }
  Image image = start;
  for (Index done = 0; done < times; ++done) {
    image = round(done == 0 ? image : in_next_phase(image));
    if (image.size() != start.size() || image.format() != start.format()) {
      throw UsageError(fmt::format("iterate: a round must keep {} pixels of {}, but gives {} of {}",
                                   to_string(start.size()), to_string(start.format()),
                                   to_string(image.size()), to_string(image.format())));
    }
  }
  return image;
}

}  // namespace tilewave
