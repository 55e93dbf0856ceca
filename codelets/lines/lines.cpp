#include "tilewave/codelets/lines/lines.hpp"

#include "tilewave/codelets/lines/bank.hpp"
#include "tilewave/codelets/point/colour.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

const Fields<LineOptions> line_fields{
    Param<&LineOptions::kind>{.name = "kind",
                              .help = "of the lines, or edges in their place",
                              .choices = {"both", "dark", "bright", "edges"}},
    Param<&LineOptions::widths>{"widths", "standard deviations across the line, in pixels", 0.5,
                                50},
    Param<&LineOptions::lengths>{"lengths", "standard deviations along the line, in pixels", 0.5,
                                 50},
    Param<&LineOptions::orientations>{"orientations", "an even number, over half a turn", 2, 360},
    Param<&LineOptions::floor>{
        "floor", "the least mean that is divided by; 0 takes 1 for integers and 0.001 for floats",
        0, 1e30}};

/// Each filter is a few passes, whose taps grow with its standard deviations.
double cost_of_bank(const Call& call) {
  const LineOptions options = line_fields.options(call.arguments());
  double sigmas = 0;
  for (const double width : options.widths) {
    for (const double length : options.lengths) sigmas += width != length ? width + length : 0;
  }
  return 0.6 * sigmas * options.orientations;
}

Node emit(const Call& call) {
  Image image = call.image();
  if (image.format() == rgb_format) image = grey(image);
  if (image.format().channels != 1)
    call.refuse("takes one channel or 8-bit RGB, not " + to_string(image.format()));
  const bool is_float = image.format().type == SampleType::float32;
  LineOptions options = line_fields.options(call.arguments());
  if (options.floor == 0) options.floor = is_float ? 1e-3 : 1;
  if (options.orientations % 2 != 0) call.refuse("orientations must be an even number");
  if (options.widths.size() * options.lengths.size() > 100) call.refuse("takes at most 100 scales");
  if (!is_float)
    return call.again({cast(image, SampleType::float32)}, line_fields.arguments(options));
  const BankPtr bank = std::make_shared<FilterBank>(options, options.floor);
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
    .parameters = with_border(line_fields.parameters(), LineOptions().border.rule),
    .cost = cost_of_bank,
    .build = emit,
});

}  // namespace

Lines detect_lines(const Image& image, const LineOptions& options) {
  const Image all(
      lines_operation({image}, with_border(options.border, line_fields.arguments(options))));
  return {channel(all, 0), channel(all, 1), channel(all, 2), channel(all, 3)};
}

}  // namespace tilewave
