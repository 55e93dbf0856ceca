#include "tilewave/codelets/morphology/morphology.hpp"

#include "tilewave/codelets/morphology/element_rules.hpp"
#include "tilewave/codelets/morphology/kernels.hpp"
#include "tilewave/codelets/point/masks.hpp"
#include "tilewave/codelets/point/through_bytes.hpp"
#include "tilewave/codelets/rules.hpp"

namespace tilewave {
namespace {

using namespace detail;

double pixels_of_element(const Call& call) {
  return static_cast<double>(element_taps(call).size());
}

/// The passes of a decomposed shape each double their reach.
double cost_of_extremum(const Call& call) {
  const double passes =
      diagonal_of(call) ? 4 * std::log2(1 + call.number("radius")) : pixels_of_element(call);
  return per_byte(0.1 + 0.03 * passes)(call);
}

/// Small squares have a sorting network. Else each bit of a sample takes a pass over the element.
double cost_of_median(const Call& call) {
  const auto bytes = static_cast<double>(call.image().format().pixel_bytes()) / channels_of(call);
  const double pixels = pixels_of_element(call);
  const bool is_sorted = bytes <= 2 && (pixels == 9 || pixels == 25);
  return channels_of(call) * pixels * bytes * (is_sorted ? 0.03 : 0.17 * bytes);
}

Declaration morphological(std::string name, std::string summary,
                          std::function<Node(const Call&)> build) {
  std::vector<Parameter> parameters = with_border(element_parameters("octagon"));
  Parameter& border = parameters.end()[-2];
  border.fallback = border.choices.emplace_back("ignore");
  return {.name = std::move(name),
          .summary = std::move(summary),
          .inputs = {{"image"}},
          .parameters = std::move(parameters),
          .cost = cost_of_extremum,
          .build = std::move(build)};
}

Arguments arguments_of(const StructuringElement& element, const std::optional<Border>& border) {
  return border ? with_border(*border, detail::arguments_of(element))
                : detail::arguments_of(element);
}

double loser_of(Extremum extremum, const Image& image) {
  return (extremum == Extremum::minimum ? highest_value : lowest_value)(image.format().type);
}

/// Erosion or dilation.
class ExtremumFilter {
 public:
  ExtremumFilter(Extremum extremum, const std::string& name, const std::string& summary)
      : extremum_(extremum),
        step_(unlisted(morphological(name, "", [this](const Call& call) { return emit(call); }))),
        whole_(morphological(name, summary, [this](const Call& call) { return compose(call); })) {}

  Image operator()(const Image& image, const Arguments& arguments) const {
    return Image(whole_({image}, arguments));
  }

 private:
  Node compose(const Call& call) const {
    Node image = replace_nan(call.image(), loser_of(extremum_, call.image()));
    Arguments arguments = call.arguments();
    if (shape_of(call) != "cube") return step_({image}, arguments);
    arguments.insert_or_assign("shape", "square");
    image = step_({image}, arguments);
    const Index slices = 2 * call.integer("radius") + 1;
    arguments.insert_or_assign("element", Array({1, 1, slices}, std::vector<double>(slices, 1)));
    return step_({image}, arguments);
  }

  Node emit(const Call& call) const {
    const PixelFormat format = call.image().format();
    const Border border = call.text("border") == "ignore"
                              ? Border{BorderRule::constant, loser_of(extremum_, call.image())}
                              : border_of(call);
    if (const std::optional<Index> diagonal = diagonal_of(call)) {
      const Index radius = call.integer("radius");
      const Decomposition passes = decompose_octagon(radius, *diagonal);
      return call.emit(Stencil{format,
                               {radius, radius},
                               border,
                               std::bind_front(cpu::extremum_filter, extremum_, passes),
                               bind_cuda<cuda::extremum_filter>(extremum_, passes)});
    }
    if (format.is_binary()) return through_bytes(call);
    const Taps taps = element_taps(call);
    return call.emit(extremum_ == Extremum::minimum
                         ? fold_taps(Fold::minimum, taps, format, border)
                         : fold_taps(Fold::maximum, mirrored(taps), format, border));
  }

  Extremum extremum_;
  Operation step_;
  Operation whole_;
};

const ExtremumFilter erosion(Extremum::minimum, "erode",
                             "Takes the lowest value around each pixel");
const ExtremumFilter dilation(Extremum::maximum, "dilate",
                              "Takes the highest value around each pixel");

Image opened(const Call& call) {
  return dilation(erosion(call.image(), call.arguments()), call.arguments());
}
Image closed(const Call& call) {
  return erosion(dilation(call.image(), call.arguments()), call.arguments());
}
Image excess(const Image& a, const Image& b) { return a.format().is_binary() ? a & ~b : a - b; }

const Operation open_operation(
    morphological("open", "Removes bright details that the element does not fit in", opened));
const Operation close_operation(
    morphological("close", "Removes dark details that the element does not fit in", closed));
const Operation top_hat_operation(
    morphological("top-hat", "Keeps the bright details that opening removes",
                  [](const Call& call) { return excess(call.image(), opened(call)); }));
const Operation bottom_hat_operation(
    morphological("bottom-hat", "Keeps the dark details that closing removes, as bright ones",
                  [](const Call& call) { return excess(closed(call), call.image()); }));

const Operation median_operation({
    .name = "median",
    .summary = "Takes the middle value around each pixel",
    .inputs = {{"image"}},
    .parameters = with_border(element_parameters("square")),
    .cost = cost_of_median,
    .build =
        [](const Call& call) {
          if (call.image().format().is_binary()) return through_bytes(call);
          return call.emit(
              fold_taps(Fold::median, element_taps(call), call.image().format(), border_of(call)));
        },
});

}  // namespace

Image erode(const Image& image, const StructuringElement& element, std::optional<Border> border) {
  return erosion(image, arguments_of(element, border));
}

Image dilate(const Image& image, const StructuringElement& element, std::optional<Border> border) {
  return dilation(image, arguments_of(element, border));
}

Image open(const Image& image, const StructuringElement& element, std::optional<Border> border) {
  return Image(open_operation({image}, arguments_of(element, border)));
}

Image close(const Image& image, const StructuringElement& element, std::optional<Border> border) {
  return Image(close_operation({image}, arguments_of(element, border)));
}

Image top_hat(const Image& image, const StructuringElement& element, std::optional<Border> border) {
  return Image(top_hat_operation({image}, arguments_of(element, border)));
}

Image bottom_hat(const Image& image, const StructuringElement& element,
                 std::optional<Border> border) {
  return Image(bottom_hat_operation({image}, arguments_of(element, border)));
}

Image median(const Image& image, const StructuringElement& element, const Border& border) {
  return Image(median_operation({image}, arguments_of(element, border)));
}

}  // namespace tilewave
