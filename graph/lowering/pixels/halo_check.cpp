#include "tilewave/graph/lowering/pixels/halo_check.hpp"

#include <fmt/core.h>

#include "tilewave/core/pixels/bits.hpp"

namespace tilewave::detail {
namespace {

/// On copies of the inputs that hold `beyond` outside the halo.
void run_guarded(const Stencil& stencil, const KernelCall& call, const View& output,
                 double beyond) {
  const Scratch::Scope scope(call.scratch);
  const Box seen = output.box.grown(stencil.halo);
  // A binary view must begin at a word.
  const Point guard{round_up(stencil.halo.x + 16, word_bits), stencil.halo.y + 16,
                    stencil.halo.z + 1};
  std::vector<ConstView> inputs;
  for (const ConstView& input : call.inputs) {
    const View room = call.scratch.image(output.box.grown(guard), input.format);
    fill_pixels(room, room.box, Pixel(input.format, beyond));
    const Index sideways =
        input.format.is_binary() ? round_up(stencil.halo.x, word_bits) : stencil.halo.x;
    copy_pixels(input.part(input.box.grown({sideways, stencil.halo.y, stencil.halo.z})), room,
                seen);
    inputs.push_back(room.part(output.box));
  }
  stencil.cpu({inputs, output, call.statistics, call.scratch, call.resource});
}

std::vector<Box> quarters_of(const Box& box) {
  const Point middle = box.begin + Point{box.width() / 2 / word_bits * word_bits, box.height() / 2};
  std::vector<Box> quarters{
      {box.begin, {middle.x, middle.y, box.end.z}},
      {{middle.x, box.begin.y, box.begin.z}, {box.end.x, middle.y, box.end.z}},
      {{box.begin.x, middle.y, box.begin.z}, {middle.x, box.end.y, box.end.z}},
      {middle, box.end}};
  std::erase_if(quarters, [](const Box& quarter) { return quarter.empty(); });
  return quarters;
}

bool are_equal(const ConstView& a, const ConstView& b) {
  bool equal = true;
  for_each_row(a, [&](Index y, Index z) {
    if (!a.format.is_binary()) {
      const std::byte* row = a.row<std::byte>(y, z);
      equal = equal && std::equal(row, row + a.format.row_bytes(a.width()), b.row<std::byte>(y, z));
    }
    for (Index x = 0; x < a.width() && a.format.is_binary(); ++x)
      equal = equal && bits::test(a.row<Word>(y, z), x) == bits::test(b.row<Word>(y, z), x);
  });
  return equal;
}

}  // namespace

void run_checking_halo(const std::string& name, const Stencil& stencil, const KernelCall& call) {
  const Scratch::Scope scope(call.scratch);
  constexpr double extreme = 1e30;
  const bool has_masks =
      std::any_of(call.inputs.begin(), call.inputs.end(),
                  [](const ConstView& input) { return input.format.is_binary(); });
  run_guarded(stencil, call, call.output, has_masks ? 0 : -extreme);
  const View again = call.scratch.image(call.output.box, call.output.format);
  for (const Box& quarter : quarters_of(again.box))
    run_guarded(stencil, call, again.part(quarter), extreme);
  if (are_equal(call.output, again)) return;
  throw UsageError(
      fmt::format("{}: its kernel reads beyond its halo of {}, {}, {} pixels, or depends on the "
                  "box that it gets, which would show as seams; widen the halo",
                  name, stencil.halo.x, stencil.halo.y, stencil.halo.z));
}

}  // namespace tilewave::detail
