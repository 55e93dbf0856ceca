#include "tilewave/codelets/diffusion/diffusion.hpp"

#include "tilewave/codelets/diffusion/kernels.hpp"
#include "tilewave/codelets/filters/bell.hpp"
#include "tilewave/codelets/point/arithmetic.hpp"
#include "tilewave/codelets/point/convert.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/codelets/statistics/statistics.hpp"
#include "tilewave/graph/iterate.hpp"

namespace tilewave {
namespace {

using namespace detail;

constexpr PixelFormat one_float{SampleType::float32, 1};
constexpr double usual_share = 0.9;

const Choice<Diffusivity> diffusivity_choice{
    "diffusivity", "how the flow slows down at an edge", {"weickert", "perona-malik"}};

/// Of each axis that the image has, over the smallest.
std::vector<double> spacing_of(const Call& call) {
  const ImageInfo& image = call.image().info();
  const std::size_t axes = image.size.depth > 1 ? 3 : 2;
  std::vector<double> spacing = call.array("spacing").values();
  if (spacing == std::vector{0.0}) {
    const PerAxis mpp = image.mpp.value_or(PerAxis{1, 1});
    const double finest = std::min(mpp.x, mpp.y);
    spacing = {mpp.x, mpp.y, image.mpp ? image.slice_spacing.value_or(finest) : 1};
  }
  if (spacing.size() == 1) spacing.resize(axes, spacing[0]);
  if (spacing.size() < axes || spacing.size() > 3)
    call.refuse("spacing must be one number, or one for each axis");
  spacing.resize(axes);
  const auto [finest, widest] = std::minmax_element(spacing.begin(), spacing.end());
  if (!(*finest > 0 && *widest <= *finest * 1e9))
    call.refuse("the spacing must be above 0, and within a factor of 10^9 on all axes");
  for (const double unit = *finest; double& length : spacing) length /= unit;
  return spacing;
}

/// `lambda` is 0 if the call's statistic has it.
Node emit_response(const Call& call, Response::Kind kind, double lambda) {
  Gradient gradient{{{{1}, {1}, {1}}}};
  for (std::size_t axis = 0; const double length : spacing_of(call)) {
    gradient.half_bells.at(axis) = half_bell(call.number("sigma") / length);
    gradient.slopes.at(axis++) = 0.5 / length;
  }
  const auto response = [=](Statistics given) {
    const double chosen = given.empty() ? lambda : first_number(given);
    // An image without any gradient has no percentile, and any number will do.
    return Response{kind, chosen > 0 ? std::pow(std::clamp(chosen, 1e-100, 1e100), 2) : 1};
  };
  Stencil stencil{one_float,
                  gradient.radius() + gradient.step(),
                  {BorderRule::reflect},
                  [=](const KernelCall& pixels) {
                    cpu::respond_to_gradient(gradient, response(pixels.statistics), pixels);
                  }};
  if (const std::function<void(Response, const CudaCall&)> launch =
          bind_cuda<cuda::respond_to_gradient>(gradient)) {
    stencil.cuda = [=](const CudaCall& pixels) { launch(response(pixels.statistics), pixels); };
  }
  return call.emit(stencil);
}

Node emit_diffusivity(const Call& call) {
  const bool is_weickert = diffusivity_choice.of(call) == Diffusivity::weickert;
  return emit_response(call, is_weickert ? Response::Kind::weickert : Response::Kind::perona_malik,
                       call.number("lambda"));
}

Node emit_solve(const Call& call) {
  const PixelFormat format = call.image().format();
  const std::vector<double> spacing = spacing_of(call);
  Elimination elimination;
  std::vector<Axis> axes;
  for (const double length : spacing) {
    elimination.k.at(axes.size()) =
        static_cast<double>(spacing.size()) * call.number("tau") / (2 * length * length);
    axes.push_back(static_cast<Axis>(axes.size()));
  }
  const auto on_cpu = std::bind_front(cpu::eliminate, elimination);
  const auto on_gpu = bind_cuda<cuda::eliminate>(elimination);
  return call.emit(LineSweep{format, axes, Elimination::carried_d + format.channels,
                             format.channels, on_cpu, on_cpu, cpu::average, on_gpu, on_gpu,
                             bind_cuda<cuda::average>()});
}

/// One such sample would spread over the whole image.
Node emit_if_finite(const Call& call) {
  const auto check = [](Statistics all_finite) {
    if (first_number(all_finite) == 0)
      throw Error("diffuse: the image has NaN or infinite samples; replace or clamp them first");
  };
  return call.emit(
      Pointwise{call.image().format(),
                [check](const KernelCall& pixels) {
                  check(pixels.statistics);
                  copy_pixels(pixels.inputs[0], pixels.output);
                },
                [check](const CudaCall& pixels) {
                  check(pixels.statistics);
                  const PixelCopy all{pixels.inputs[0], pixels.output, pixels.output.box};
                  pixels.gpu.copy_pixels({&all, 1});
                }});
}

Declaration with_statistic(Declaration declaration) {
  declaration.inputs.push_back(statistic_input("statistic"));
  return declaration;
}

const Parameter spacing_parameter{
    .name = "spacing",
    .help = "the sides of a pixel, in any unit; 0 takes the image's own",
    .fallback = 0,
    .lowest = 0,
    .highest = 1e38,
    .is_array = true};

Declaration diffusivity_declaration() {
  return step_of("diffusivity", 1, 4, emit_diffusivity,
                 {{"sigma"}, spacing_parameter, {"lambda"}, diffusivity_choice.parameter({})});
}

const Operation finite_step(with_statistic(step_of("require-finite", 1, 0.3, emit_if_finite)));
const Operation gradient_step(step_of("gradient", 1, 3,
                                      [](const Call& call) {
                                        return emit_response(call, Response::Kind::magnitude, 1);
                                      },
                                      {{"sigma"}, spacing_parameter}));
const Operation diffusivity_step(diffusivity_declaration());
const Operation estimated_diffusivity_step(with_statistic(diffusivity_declaration()));
const Operation solve_step(step_of("diffuse", 2, 4, emit_solve, {{"tau"}, spacing_parameter}));

Arguments only(const Call& call, std::initializer_list<const char*> names) {
  Arguments chosen;
  for (const char* name : names) chosen.emplace(name, call.arguments().at(name));
  return chosen;
}

Node build(const Call& call) {
  spacing_of(call);  // So that a refusal has this operation's name.
  const SampleType type = call.image().format().type;
  Image start = cast(call.image(), SampleType::float32);
  if (type == SampleType::float32)
    start = Image(finite_step({start, minimum(cast(start * 0 + 1, SampleType::uint8))}));
  std::optional<Statistic> lambda;
  if (call.number("lambda") == 0)
    lambda = quantile(Image(gradient_step({start}, only(call, {"sigma", "spacing"}))), usual_share);

  const Arguments edges = only(call, {"sigma", "spacing", "lambda", "diffusivity"});
  const Image result = iterate(start, call.integer("steps"), [&](const Image& image) {
    const Node diffusivity = lambda ? estimated_diffusivity_step({image, *lambda}, edges)
                                    : diffusivity_step({image}, edges);
    return Image(solve_step({image, diffusivity}, only(call, {"tau", "spacing"})));
  });
  return call.text("type") == "same" ? cast(result, type) : result;
}

const Operation diffuse_operation({
    .name = "diffuse",
    .summary = "Smooths noise and keeps edges, by nonlinear diffusion",
    .inputs = {{"image", numeric_types()}},
    .parameters = {{"lambda",
                    "the gradient above which an edge is kept; 0 takes the 90th percentile", 0, 0,
                    1e38},
                   {"sigma", "of the Gaussian through which edges are seen, in pixels",
                    DiffusionOptions().sigma, 0, 20},
                   {"tau", "the time of a step", DiffusionOptions().tau, 0, 1e12},
                   {"steps", "how many", DiffusionOptions().steps, 0, most_rounds, true},
                   diffusivity_choice.parameter(DiffusionOptions().diffusivity),
                   spacing_parameter,
                   {.name = "type",
                    .help = "of the result",
                    .fallback = "same",
                    .choices = {"same", "float32"}}},
    .cost = 80,
    .build = build,
});

}  // namespace

Image diffuse(const Image& image, const DiffusionOptions& options) {
  return Image(diffuse_operation({image}, {{"lambda", options.lambda},
                                           {"sigma", options.sigma},
                                           {"tau", options.tau},
                                           {"steps", options.steps},
                                           {"diffusivity", diffusivity_choice(options.diffusivity)},
                                           {"spacing", argument_of(options.spacing.value_or(0))},
                                           {"type", options.as_float32 ? "float32" : "same"}}));
}

}  // namespace tilewave
