#include "tilewave/codelets/lines/lines.hpp"

#include "tilewave/codelets/lines/bank.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Choice<LineKind> kind_choice{
    "kind", "of the lines, or edges in their place", {"both", "dark", "bright", "edges"}};

Parameter sigmas_parameter(std::string name, const std::string& where, const Array& usual) {
  return {.name = std::move(name),
          .help = "standard deviations " + where + " the line, in pixels",
          .fallback = usual,
          .lowest = 0.5,
          .highest = 50,
          .is_array = true};
}

Node emit(const Call& call) {
  Image image = call.image();
  if (image.format() == rgb_format) image = grey(image);
  if (image.format().channels != 1)
    call.refuse("takes one channel or 8-bit RGB, not " + to_string(image.format()));
  const bool is_float = image.format().type == SampleType::float32;
  const double floor = call.number("floor") > 0 ? call.number("floor") : (is_float ? 1e-3 : 1);
  const LineOptions options{kind_choice.of(call), call.array("widths").values(),
                            call.array("lengths").values(),
                            static_cast<int>(call.integer("orientations"))};
  if (options.orientations % 2 != 0) call.refuse("orientations must be an even number");
  if (options.widths.size() * options.lengths.size() > 100) call.refuse("takes at most 100 scales");
  if (!is_float) return call.again({cast(image, SampleType::float32)}, {{"floor", floor}});
  const BankPtr bank = std::make_shared<FilterBank>(options, floor);
  if (bank->families.empty()) call.refuse("some width must differ from some length");
  return call.emit(Stencil{{SampleType::float32, 4},
                           {bank->radius, bank->radius},
                           border_of(call),
                           std::bind_front(cpu::detect_lines, bank),
                           bind_cuda<cuda::detect_lines>(bank)});
}

const Operation lines_operation({
    .name = "lines",
    .summary = "Finds lines or edges; its channels are the response, orientation, width and length",
    .inputs = {{"image", numeric_types()}},
    .parameters = with_border(
        {kind_choice.parameter(LineOptions().kind),
         sigmas_parameter("widths", "across", LineOptions().widths),
         sigmas_parameter("lengths", "along", LineOptions().lengths),
         {"orientations", "an even number, over half a turn", LineOptions().orientations, 2, 360,
          true},
         {"floor", "the least mean that is divided by; 0 takes 1 for integers and 0.001 for floats",
          0, 0, 1e30}},
        LineOptions().border.rule),
    .cost = 1200,
    .build = emit,
});

}  // namespace

Lines detect_lines(const Image& image, const LineOptions& options) {
  const Image all(
      lines_operation({image}, with_border(options.border, {{"kind", kind_choice(options.kind)},
                                                            {"widths", Array(options.widths)},
                                                            {"lengths", Array(options.lengths)},
                                                            {"orientations", options.orientations},
                                                            {"floor", options.floor}})));
  return {channel(all, 0), channel(all, 1), channel(all, 2), channel(all, 3)};
}

}  // namespace tilewave
