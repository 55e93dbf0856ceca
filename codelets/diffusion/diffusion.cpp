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

const Fields<DiffusionOptions> diffusion_fields{
    Param<&DiffusionOptions::lambda>{
        "lambda", "the gradient above which an edge is kept; 0 takes the 90th percentile", 0, 1e38},
    Param<&DiffusionOptions::sigma>{
        "sigma", "of the Gaussian through which edges are seen, in pixels", 0, 20},
    Param<&DiffusionOptions::tau>{"tau", "the time of a step", 0, 1e12},
    Param<&DiffusionOptions::steps>{"steps", "how many", 0, most_rounds},
    Param<&DiffusionOptions::diffusivity>{.name = "diffusivity",
                                          .help = "how the flow slows down at an edge",
                                          .choices = {"weickert", "perona-malik"}},
    Param<&DiffusionOptions::as_float32>{
        .name = "type", .help = "of the result", .choices = {"same", "float32"}}};

DiffusionOptions options_of(const Call& call) { return diffusion_fields.options(call.arguments()); }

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
    gradient.half_bells.at(axis) = half_bell(options_of(call).sigma / length);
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
  const bool is_weickert = options_of(call).diffusivity == Diffusivity::weickert;
  return emit_response(call, is_weickert ? Response::Kind::weickert : Response::Kind::perona_malik,
                       options_of(call).lambda);
}

Node emit_solve(const Call& call) {
  const PixelFormat format = call.image().format();
  const std::vector<double> spacing = spacing_of(call);
  Elimination elimination;
  std::vector<Axis> axes;
  for (const double length : spacing) {
    elimination.k.at(axes.size()) =
        static_cast<double>(spacing.size()) * options_of(call).tau / (2 * length * length);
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

const std::vector<Parameter> parameters = diffusion_fields.parameters() + spacing_parameter;

double cost_of_gradient(const Call& call) { return 3 + options_of(call).sigma; }

Declaration diffusivity_declaration() {
  return step_of("diffusivity", 1, cost_of_gradient, emit_diffusivity, parameters);
}

const Operation finite_step(with_statistic(step_of("require-finite", 1, 0.3, emit_if_finite)));
const Operation gradient_step(step_of(
    "gradient", 1, cost_of_gradient,
    [](const Call& call) { return emit_response(call, Response::Kind::magnitude, 1); },
    parameters));
const Operation diffusivity_step(diffusivity_declaration());
const Operation estimated_diffusivity_step(with_statistic(diffusivity_declaration()));
const Operation solve_step(step_of("diffuse", 2, 4, emit_solve, parameters));

Node build(const Call& call) {
  spacing_of(call);  // So that a refusal has this operation's name.
  const SampleType type = call.image().format().type;
  Image start = cast(call.image(), SampleType::float32);
  if (type == SampleType::float32)
    start = Image(finite_step({start, minimum(cast(start * 0 + 1, SampleType::uint8))}));
  const DiffusionOptions options = options_of(call);
  const Arguments& all = call.arguments();
  std::optional<Statistic> lambda;
  if (options.lambda == 0) lambda = quantile(Image(gradient_step({start}, all)), usual_share);

  const Image result = iterate(start, options.steps, [&](const Image& image) {
    const Node diffusivity =
        lambda ? estimated_diffusivity_step({image, *lambda}, all) : diffusivity_step({image}, all);
    return Image(solve_step({image, diffusivity}, all));
  });
  return options.as_float32 ? result : cast(result, type);
}

const Operation diffuse_operation({
    .name = "diffuse",
    .summary = "Smooths noise and keeps edges, by nonlinear diffusion",
    .inputs = {{"image", numeric_types()}},
    .parameters = parameters,
    .build = build,
});

}  // namespace

Image diffuse(const Image& image, const DiffusionOptions& options) {
  Arguments arguments = diffusion_fields.arguments(options);
  arguments.emplace(spacing_parameter.name, argument_of(options.spacing.value_or(0)));
  return Image(diffuse_operation({image}, arguments));
}

}  // namespace tilewave
