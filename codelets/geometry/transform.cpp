#include "tilewave/codelets/geometry/transform.hpp"

#include <numbers>

#include "tilewave/codelets/geometry/sampler.hpp"
#include "tilewave/codelets/geometry/size_rules.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/point/through_bytes.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Choice<Sampling> sampling_choice{
    "sampling", "between pixels", {"nearest", "linear", "cubic"}};
const Choice<Axis> axis_choice{"axis", "whose order is reversed", {"x", "y", "z"}};
const Choice<Canvas> canvas_choice{
    "canvas", "the input's size, or room for all of it", {"same", "whole"}};

Node emit(const Call& call, Size size, const Affine& source, Sampling sampling,
          const Border& border = {}) {
  const ImageInfo& input = call.image().info();
  if (std::max({size.width, size.height, size.depth}) > longest_side ||
      static_cast<double>(size.width * size.height) * static_cast<double>(size.depth) > 1e15) {
    call.refuse("the result would be too large, at " + to_string(size) + " pixels");
  }
  if (size == input.size && source == Affine{}) return call.image();
  if (input.format.is_binary()) return through_bytes(call);
  // On whole pixels, weights of 0 would only spread NaN.
  const bool hits_pixels = std::all_of(source.rows.begin(), source.rows.end(), [](const auto& row) {
    return std::all_of(row.begin(), row.end(),
                       [](double entry) { return entry == std::floor(entry); });
  });
  const Sampler sampler{input.size, hits_pixels ? Sampling::nearest : sampling, border, source};
  return call.emit(Warp{input.mapped(size, source),
                        [sampler](const Box& box) { return sampler.footprint(box); },
                        std::bind_front(cpu::sample, sampler), bind_cuda<cuda::sample>(sampler)});
}

std::vector<Parameter> with_sampling(std::vector<Parameter> parameters) {
  parameters.push_back(sampling_choice.parameter(Sampling::linear));
  return with_border(std::move(parameters), BorderRule::constant);
}

Arguments with_sampling(const SamplingOptions& options, Arguments arguments) {
  arguments.emplace("sampling", sampling_choice(options.sampling));
  return with_border(options.border, std::move(arguments));
}

Parameter optional_side(std::string name) {
  return pixels_parameter(std::move(name), "of the result, in pixels; 0 keeps the input's");
}

Size size_of(const Call& call) {
  const Size input = call.image().size();
  const auto side = [&](const char* name, Index usual) {
    return call.integer(name) > 0 ? call.integer(name) : usual;
  };
  return {side("width", input.width), side("height", input.height), side("depth", input.depth)};
}

Arguments with_size(Size size, Arguments arguments) {
  if (Box::of(size).empty())
    throw UsageError("an image cannot have " + to_string(size) + " pixels");
  arguments.insert({{"width", size.width}, {"height", size.height}, {"depth", size.depth}});
  return arguments;
}

const Operation pad_operation({
    .name = "pad",
    .summary = "Adds a border",
    .inputs = {{"image"}},
    .parameters = with_border(
        {pixels_parameter("left", "pixels to add"), pixels_parameter("right", "pixels to add"),
         pixels_parameter("top", "rows to add"), pixels_parameter("bottom", "rows to add"),
         pixels_parameter("front", "slices to add before the first"),
         pixels_parameter("back", "slices to add after the last")},
        BorderRule::constant),
    .build =
        [](const Call& call) {
          const Size input = call.image().size();
          const Size size{call.integer("left") + input.width + call.integer("right"),
                          call.integer("top") + input.height + call.integer("bottom"),
                          call.integer("front") + input.depth + call.integer("back")};
          const Affine source = Affine::scaling(
              {1, 1, 1}, {-call.number("left"), -call.number("top"), -call.number("front")});
          return emit(call, size, source, Sampling::nearest, border_of(call));
        },
});

const Operation flip_operation({
    .name = "flip",
    .summary = "Mirrors the image",
    .inputs = {{"image"}},
    .parameters = {axis_choice.parameter(Axis::x)},
    .cost = per_byte(0.15),
    .build =
        [](const Call& call) {
          const Size size = call.image().size();
          const auto axis = static_cast<int>(axis_choice.of(call));
          Affine source;
          source.rows.at(axis).at(axis) = -1;
          source.rows.at(axis)[3] =
              static_cast<double>(std::array{size.width, size.height, size.depth}.at(axis) - 1);
          return emit(call, size, source, Sampling::nearest);
        },
});

const Operation resize_operation({
    .name = "resize",
    .summary = "Resamples the same field of view in another number of pixels",
    .inputs = {{"image"}},
    .parameters = {optional_side("width"), optional_side("height"), optional_side("depth"),
                   sampling_choice.parameter(Sampling::linear)},
    .cost = 2,
    .build =
        [](const Call& call) {
          const Size size = size_of(call);
          return emit(call, size, same_field_of_view(size, call.image().size()),
                      sampling_choice.of(call));
        },
});

const Operation rotate_operation({
    .name = "rotate",
    .summary = "Turns each slice about its centre",
    .inputs = {{"image"}},
    .parameters = with_sampling({{"degrees", "anticlockwise", std::nullopt, -1e6, 1e6},
                                 canvas_choice.parameter(Canvas::whole)}),
    .cost = 15,
    .build =
        [](const Call& call) {
          const double degrees = call.number("degrees");
          double cosine = std::cos(degrees * std::numbers::pi / 180);
          double sine = std::sin(degrees * std::numbers::pi / 180);
          if (std::fmod(degrees, 90) == 0) {
            cosine = std::round(cosine);
            sine = std::round(sine);
          }
          const auto centre = [](Index length) { return static_cast<double>(length - 1) / 2; };
          const auto extent = [&](Index along, Index across) {
            return std::llround(std::abs(cosine) * static_cast<double>(along) +
                                std::abs(sine) * static_cast<double>(across));
          };
          const Size input = call.image().size();
          Size size = input;
          if (canvas_choice.of(call) == Canvas::whole) {
            size = {extent(input.width, input.height), extent(input.height, input.width),
                    input.depth};
          }
          Affine turn;
          turn.rows[0] = {cosine, -sine, 0, centre(input.width)};
          turn.rows[1] = {sine, cosine, 0, centre(input.height)};
          const Affine source =
              turn * Affine::scaling({1, 1, 1}, {-centre(size.width), -centre(size.height), 0});
          return emit(call, size, source, sampling_choice.of(call), border_of(call));
        },
});

const Operation affine_operation({
    .name = "affine",
    .summary = "Samples each pixel where a matrix takes its coordinates",
    .inputs = {{"image"}},
    .parameters = with_sampling(
        {{.name = "matrix",
          .help = "from the result to the input: 2 rows for (x, y, 1), or 3 for (x, y, z, 1)",
          .lowest = -1e9,
          .highest = 1e9,
          .is_array = true},
         optional_side("width"),
         optional_side("height"),
         optional_side("depth")}),
    .cost = 15,
    .build =
        [](const Call& call) {
          const Array matrix = call.array("matrix");
          const Size entries = matrix.size();
          if (entries != Size{3, 2} && entries != Size{4, 3})
            call.refuse("matrix must have 2 rows of 3 numbers, or 3 of 4");
          Affine source;
          for (Index row = 0; row < entries.height; ++row) {
            for (Index column = 0; column < entries.height; ++column)
              source.rows.at(row).at(column) = matrix.at({column, row});
            source.rows.at(row)[3] = matrix.at({entries.height, row});
          }
          return emit(call, size_of(call), source, sampling_choice.of(call), border_of(call));
        },
});

}  // namespace

Image pad(const Image& image, Point before, Point after, const Border& border) {
  return Image(pad_operation({image}, with_border(border, {{"left", before.x},
                                                           {"top", before.y},
                                                           {"front", before.z},
                                                           {"right", after.x},
                                                           {"bottom", after.y},
                                                           {"back", after.z}})));
}

Image flip(const Image& image, Axis axis) {
  return Image(flip_operation({image}, {{"axis", axis_choice(axis)}}));
}

Image resize(const Image& image, Size size, Sampling sampling) {
  return Image(
      resize_operation({image}, with_size(size, {{"sampling", sampling_choice(sampling)}})));
}

Image rotate(const Image& image, double degrees, Canvas canvas, const SamplingOptions& options) {
  return Image(rotate_operation(
      {image}, with_sampling(options, {{"degrees", degrees}, {"canvas", canvas_choice(canvas)}})));
}

Image affine(const Image& image, const Affine& source, Size size, const SamplingOptions& options) {
  std::vector<double> entries;
  for (const auto& row : source.rows) entries.insert(entries.end(), row.begin(), row.end());
  return Image(affine_operation(
      {image}, with_sampling(options, with_size(size, {{"matrix", Array({4, 3}, entries)}}))));
}

}  // namespace tilewave
