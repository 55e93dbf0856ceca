#include "tilewave/codelets/votes/votes.hpp"

#include "tilewave/codelets/objects/kernels.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/votes/maps.hpp"
#include "tilewave/codelets/votes/tally.hpp"
#include "tilewave/graph/patterns/measure.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Fields<VoteOptions> vote_fields{
    Param<&VoteOptions::min_confidence>{"min-confidence", "the least that is kept", 0, 1},
    Param<&VoteOptions::min_area>{"min-area", "the smallest area that is kept, in pixels", 0}};

LocalObjects tallying(const Call& call) {
  const VoteOptions options = vote_fields.options(call.arguments());
  return {.halo = {vote_reach, vote_reach},
          .largest_side = 2 * largest_radius + 1,
          .cpu = [options](std::span<const ConstView> inputs, const Box& tile, const Emit& emit,
                           Scratch& scratch) {
            tally_votes({inputs[0], inputs[1]}, options, tile, emit, scratch);
          }};
}

constexpr const char* why_on_the_cpu = "it lists runs of pixels, which only the CPU keeps";

const Operation tally_operation({
    .name = "group-votes",
    .inputs = {{"maps"}, {"inside"}},
    .parameters = vote_fields.parameters(),
    .cost = 4,
    .build = [](const Call& call) { return call.emit(tallying(call)); },
    .cpu_only = why_on_the_cpu,
    .is_unlisted = true,
});

const Operation group_operation({
    .name = "group-votes",
    .summary = "Makes objects of the pixels that a network's maps point to one centre",
    .inputs = {{"maps", {SampleType::uint8}, map_channels}},
    .parameters = vote_fields.parameters(),
    .build =
        [](const Call& call) {
          const Image inside = channel(call.image(), inside_map) >= least_inside;
          return tally_operation({call.image(), inside}, call.arguments());
        },
    .cpu_only = why_on_the_cpu,
});

}  // namespace

Objects group_votes(const Image& maps, const VoteOptions& options) {
  return Objects(group_operation({maps}, vote_fields.arguments(options)));
}

Table with_confidence(const Table& table, const Image& maps) {
  if (maps.format() != PixelFormat{SampleType::uint8, map_channels} ||
      maps.size() != table.info().size) {
    throw UsageError("with_confidence: the maps must be those that the objects came from");
  }
  Measure more{{"confidence"},
               [](Object object, std::span<const ConstView> images, std::span<double> row,
                  Scratch&) { row.back() = confidence_of(object, images[0]); }};
  if constexpr (built_with_cuda) {
    more.cuda = [info = maps.info()](std::span<const Object> objects,
                                     std::span<const ConstView> images, std::span<double> rows,
                                     Gpu& gpu) {
      const std::size_t basic = basic_columns(info, info.with_format(grey_format)).size();
      std::vector<double> means(objects.size() * basic);
      cuda::measure(info, objects, images, means, gpu);
      for (std::size_t count = 1; count <= objects.size(); ++count) {
        rows[count * (rows.size() / objects.size()) - 1] = probability_of(means[count * basic - 1]);
      }
    };
  }
  return with_columns(table, more, {channel(maps, inside_map)});
}

}  // namespace tilewave
