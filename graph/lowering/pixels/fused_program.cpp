#include "tilewave/graph/lowering/pixels/fused_program.hpp"

#include <boost/container/small_vector.hpp>

#include "tilewave/graph/lowering/pixels/halo_check.hpp"
#include "tilewave/graph/patterns/pointwise.hpp"
#include "tilewave/graph/patterns/stencil.hpp"

namespace tilewave::detail {
namespace {

/// Of all the images of a strip, so that they stay in the cache.
constexpr Index strip_bytes = 128 << 10;
/// Each strip repeats some work on the rows around it, which this keeps to a few per cent.
constexpr Index rows_per_reach = 28;

Point halo_of(const NodeData& node) { return node.traits().halo.value_or(Point()); }

/// Sets the view's pixels beyond the image from those within it, one axis after the other.
void repeat_border(const View& view, const Box& image, BorderRule rule,
                   const Processor& processor) {
  Box known = intersection(view.box, image);
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    std::vector<PixelCopy> copies;
    for (Index place = view.box.begin.*axis; place < view.box.end.*axis; ++place) {
      const Index first = image.begin.*axis;
      const Index source = first + place_within(place - first, image.end.*axis - first, rule);
      Point shift;
      shift.*axis = place - source;
      if (shift == Point{}) continue;
      Box slice = known;
      slice.begin.*axis = place;
      slice.end.*axis = place + 1;
      copies.push_back({view.placed_at(view.box.begin + shift), view, slice});
    }
    if (!copies.empty()) processor.copy(copies);
    known.begin.*axis = view.box.begin.*axis;
    known.end.*axis = view.box.end.*axis;
  }
}

}  // namespace

FusedProgram::FusedProgram(const std::vector<PixelFormat>& inputs,
                           std::vector<Instruction> instructions, std::vector<int> results)
    : instructions_(std::move(instructions)), results_(std::move(results)) {
  for (const PixelFormat format : inputs) registers_.push_back({format});
  for (const Instruction& instruction : instructions_) {
    registers_.push_back({instruction.node->info.format});
  }
  for (auto place = std::ssize(instructions_) - 1; place >= 0; --place) {
    const Instruction& instruction = instructions_[place];
    Register& result = registers_[std::ssize(inputs) + place];
    // Views of binary images begin at a word, which the tile's own corner does.
    const auto is_binary = [&](int operand) { return registers_[operand].format.is_binary(); };
    if (std::any_of(instruction.operands.begin(), instruction.operands.end(), is_binary)) {
      result.margin.x = round_up(result.margin.x, word_bits);
    }
    for (const int index : instruction.operands) {
      Register& operand = registers_[index];
      operand.reach = max_per_axis(operand.reach, result.reach + halo_of(*instruction.node));
      operand.margin = max_per_axis(operand.margin, result.margin + halo_of(*instruction.node));
      if (is_binary(index)) operand.margin.x = round_up(operand.margin.x, word_bits);
      widest_reach_ = max_per_axis(widest_reach_, operand.reach);
    }
  }
  reuse_registers(static_cast<int>(inputs.size()));
}

void FusedProgram::reuse_registers(int inputs) {
  const auto is_temporary = [&](int index) {
    return index >= inputs && std::count(results_.begin(), results_.end(), index) == 0;
  };
  std::vector<int> uses(registers_.size());
  for (const Instruction& instruction : instructions_) {
    for (const int operand : instruction.operands) ++uses[operand];
  }
  std::vector<int> unused;
  for (int index = inputs; index < std::ssize(registers_); ++index) {
    Register& target = registers_[index];
    const auto fitting = std::find_if(unused.begin(), unused.end(), [&](int other) {
      return registers_[other].format == target.format && registers_[other].margin == target.margin;
    });
    if (is_temporary(index) && fitting != unused.end()) {
      target.follows = *fitting;
      unused.erase(fitting);
    }
    for (const int operand : instructions_[index - inputs].operands) {
      if (--uses[operand] == 0 && is_temporary(operand)) unused.push_back(operand);
    }
  }
}

std::vector<Box> FusedProgram::strips(const Box& tile) const {
  Size strip = tile.size();
  if (widest_reach_.z == 0) strip.depth = 1;
  Index row_bytes = 0;
  for (const Register& value : registers_)
    row_bytes += value.follows ? 0 : value.format.row_bytes(strip.width);
  const Index least_rows = std::max<Index>(1, rows_per_reach * widest_reach_.y);
  const Index rows = std::max(least_rows, strip_bytes / (row_bytes * strip.depth));
  strip.height = divide_up(tile.height(), std::max<Index>(1, tile.height() / rows));
  std::vector<Box> all;
  for (Index z = tile.begin.z; z < tile.end.z; z += strip.depth) {
    for (Index y = tile.begin.y; y < tile.end.y; y += strip.height)
      all.push_back(intersection(tile, Box::at({tile.begin.x, y, z}, strip)));
  }
  return all;
}

void FusedProgram::run(const Box& box, const Box& image, const std::vector<View>& inputs,
                       const std::vector<View>& results, const Processor& processor,
                       std::span<const std::byte> resource) const {
  const Processor::Scope scope(processor);
  std::vector<View> values;
  values.reserve(registers_.size());
  values.assign(inputs.begin(), inputs.end());
  for (const Instruction& instruction : instructions_) {
    const Register& target = registers_[values.size()];
    const auto result = std::find(results_.begin(), results_.end(), std::ssize(values));
    const View* stored = result == results_.end() ? nullptr : &results[result - results_.begin()];
    const bool in_place = stored != nullptr && target.margin == Point{};
    if (target.follows) {
      values.push_back(values[*target.follows]);
    } else {
      values.push_back(in_place ? stored->part(box)
                                : processor.image(box.grown(target.margin), target.format));
    }
    execute(instruction, values.back(), image, values, processor, resource);
    if (stored != nullptr && !in_place) processor.copy(values.back(), stored->part(box));
  }
}

void FusedProgram::execute(const Instruction& instruction, const View& output, const Box& image,
                           const std::vector<View>& values, const Processor& processor,
                           std::span<const std::byte> resource) const {
  const auto* stencil = instruction.node->pattern.as<Stencil>();
  boost::container::small_vector<ConstView, 4> operands;
  for (const int index : instruction.operands) {
    const View& operand = values[index];
    if (stencil != nullptr && stencil->border.rule != BorderRule::constant) {
      repeat_border(operand, image, stencil->border.rule, processor);
    } else if (stencil != nullptr) {
      processor.fill(operand, difference(operand.box, image),
                     Pixel(registers_[index].format, stencil->border.value));
    }
    operands.push_back(operand.part(output.box));
  }
  std::vector<std::span<const double>> statistics;
  for (const auto* numbers : instruction.statistics) statistics.emplace_back(*numbers);
  const auto run_pattern = [&](const auto& pattern) {
    run_kernel(pattern.cpu, pattern.cuda, processor, {operands.data(), operands.size()}, output,
               statistics, resource);
  };
  if (stencil != nullptr && (instruction.checks_halo || stencil->check_halo) &&
      processor.gpu == nullptr) {
    run_checking_halo(
        instruction.node->name, *stencil,
        {{operands.data(), operands.size()}, output, statistics, processor.scratch, resource});
  } else if (stencil != nullptr) {
    run_pattern(*stencil);
  } else {
    run_pattern(*instruction.node->pattern.as<Pointwise>());
  }
}

std::optional<std::vector<Pixel>> FusedProgram::fold(const std::vector<Pixel>& inputs) const {
  // The smallest image that has a pixel at every distance from each border.
  const Box image = Box::at({}, {1, 1}).grown(widest_reach_);
  Scratch scratch;
  std::vector<View> filled;
  for (const Pixel& value : inputs) {
    const Register& input = registers_[filled.size()];
    filled.push_back(scratch.image(image.grown(input.margin), input.format));
    fill_pixels(filled.back(), filled.back().box, value);
  }
  std::vector<View> results;
  for (const int index : results_)
    results.push_back(scratch.image(image, registers_[index].format));
  try {
    run(image, image, filled, results, {scratch});
  } catch (...) {
    return std::nullopt;  // The tile's own task will meet the error too, and report it.
  }
  std::vector<Pixel> values;
  for (const View& result : results) {
    const std::optional<Pixel> value = uniform_value(result);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

}  // namespace tilewave::detail
