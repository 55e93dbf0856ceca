#include "tilewave/codelets/outlines/outlines.hpp"

#include "tilewave/codelets/outlines/carve.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;
using Emit = std::function<void(Object)>;

/// Only the fitting of outlines reads the contrast, and only that differs between devices.
class Outliner {
 public:
  explicit Outliner(const OutlineOptions& options)
      : geometry_(options.largest_radius / farthest_radius),
        min_score_(options.min_score),
        min_area_(options.min_area) {}

  Index largest_side() const { return 2 * geometry_.longest_radius() + 1; }
  /// From a tile to the centre of a star, to that of its neighbour, and on to what that depends on.
  Index halo() const { return 3 * geometry_.longest_radius() + Candidates::reach(geometry_) + 1; }
  const Rays& rays() const { return geometry_.rays(); }

  void find(const ConstView& seeds, FitOutlines fit, const Box& tile, const Emit& emit,
            Scratch& scratch) const {
    Candidates candidates(geometry_, min_score_, seeds, std::move(fit), scratch);
    carve_stars(geometry_, candidates, tile, seeds.box, min_area_, emit, scratch);
  }

 private:
  StarGeometry geometry_;
  double min_score_;
  double min_area_;
};

ConstView download(const ConstView& image, Gpu& gpu, Scratch& scratch) {
  const Index bytes = image.format.bytes(image.box.size());
  const View packed = View::packed(gpu.array<std::byte>(bytes).data(), image.box, image.format);
  const PixelCopy all{image, packed, image.box};
  gpu.copy_pixels({&all, 1});
  const View copy = scratch.image(image.box, image.format);
  gpu.download<std::byte>(packed.data, std::span(copy.data, bytes));
  return copy;
}

LocalObjects pattern_of(const std::shared_ptr<const Outliner>& outliner) {
  using Inputs = std::span<const ConstView>;
  LocalObjects pattern{{outliner->halo(), outliner->halo()}, outliner->largest_side()};
  pattern.cpu = [outliner](Inputs inputs, const Box& tile, const Emit& emit, Scratch& scratch) {
    outliner->find(inputs[1],
                   std::bind_front(cpu::fit_outlines, inputs[0], std::cref(outliner->rays())), tile,
                   emit, scratch);
  };
  if constexpr (built_with_cuda) {
    pattern.cuda = [outliner](Inputs inputs, const Box& tile, const Emit& emit, Gpu& gpu,
                              Scratch& scratch) {
      const auto fit = [&](std::span<const Point> centres, std::span<Outline> outlines) {
        cuda::fit_outlines(inputs[0], outliner->rays(), centres, outlines, gpu);
      };
      outliner->find(download(inputs[1], gpu, scratch), fit, tile, emit, scratch);
    };
  }
  return pattern;
}

const Fields<OutlineOptions> outline_fields{
    Param<&OutlineOptions::largest_radius>{"largest-radius", "of a nucleus, in pixels", 1, 250},
    Param<&OutlineOptions::min_area>{"min-area", "the smallest area that is kept, in pixels", 0},
    Param<&OutlineOptions::min_score>{"min-score", "how much an outline must look like a nucleus",
                                      -10, 10}};

const Operation outline_operation({
    .name = "outline-nuclei",
    .summary = "Fits outlines around seeds in a nuclear contrast, and keeps the best",
    .inputs = {{"contrast", {SampleType::uint8}, 1}, mask_input("seeds")},
    .parameters = outline_fields.parameters(),
    .cost = 30,
    .build =
        [](const Call& call) {
          return call.emit(
              pattern_of(std::make_shared<Outliner>(outline_fields.options(call.arguments()))));
        },
});

}  // namespace

Objects outline_nuclei(const Image& contrast, const Image& seeds, const OutlineOptions& options) {
  return Objects(outline_operation({contrast, seeds}, outline_fields.arguments(options)));
}

}  // namespace tilewave
