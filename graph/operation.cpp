#include "tilewave/graph/operation.hpp"

#include <fmt/format.h>

#include <charconv>

#include "tilewave/graph/dag.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave {
namespace {

std::vector<const Operation*>& registry() {
  static std::vector<const Operation*> all;
  return all;
}

template <class Range, class Value>
bool holds(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

std::string describe(const InputRule& rule) {
  std::vector<std::string> types;
  types.reserve(rule.types.size());
  for (const SampleType type : rule.types) types.push_back(to_string(type));
  std::string text = types.empty() ? "an image" : fmt::format("{}", fmt::join(types, " or "));
  if (rule.channels == 0) return text;
  return fmt::format("{} with {} channel{}", text, rule.channels, rule.channels > 1 ? "s" : "");
}

std::string describe_range(const Parameter& parameter) {
  std::string text = parameter.whole ? "a whole number" : "a number";
  if (std::isfinite(parameter.lowest)) text += fmt::format(" from {}", parameter.lowest);
  if (std::isfinite(parameter.highest)) text += fmt::format(" up to {}", parameter.highest);
  return text;
}

template <class Chosen, class... Patterns>
constexpr bool is_one_of = (... || std::is_same_v<Chosen, Patterns>);

/// Fills in what follows from the pattern: the kind of result, and its shape.
template <class Chosen>
void set_result(detail::NodeData& node, const Chosen& pattern) {
  if constexpr (requires { pattern.format; }) node.info.format = pattern.format;
  if constexpr (std::is_same_v<Chosen, Warp>) node.info = pattern.output;
  if constexpr (is_one_of<Chosen, Reduce, Gather>) node.kind = NodeKind::statistic;
  if constexpr (is_one_of<Chosen, Measure, MeasureRegions>) node.kind = NodeKind::table;
  if constexpr (std::is_same_v<Chosen, MergeTree>) node.kind = NodeKind::regions;
  if constexpr (is_one_of<Chosen, FindObjects, LocalObjects, ObjectFilter, ObjectTransform>) {
    node.kind = NodeKind::objects;
  }
  node.action = pattern;
}

template <class... Kinds>
bool holds_any(const Pattern& pattern) {
  return (std::holds_alternative<Kinds>(pattern) || ...);
}

/// What each pattern can take, a letter per input: binary, image, objects, statistic or regions.
bool suits(const Pattern& pattern, const std::string& kinds) {
  const auto only = [&](const char* letters, std::size_t from = 0) {
    return kinds.find_first_not_of(letters, from) == std::string::npos;
  };
  const bool starts_with_image = kinds[0] == 'b' || kinds[0] == 'i';
  if (holds_any<Warp, Gather>(pattern)) {
    return starts_with_image && kinds.size() == 1;
  }
  if (std::holds_alternative<LocalObjects>(pattern)) return only("bi") && kinds.back() == 'b';
  if (std::holds_alternative<Gate>(pattern)) return starts_with_image && kinds.substr(1) == "b";
  if (std::holds_alternative<Wavefront>(pattern)) return kinds == "ii" || kinds == "ib";
  if (std::holds_alternative<ComponentFilter>(pattern)) return kinds == "b" || kinds == "bb";
  if (std::holds_alternative<FindObjects>(pattern)) return kinds == "b";
  if (std::holds_alternative<Measure>(pattern)) return kinds[0] == 'o' && only("bi", 1);
  if (std::holds_alternative<LineSweep>(pattern)) return only("i");
  if (std::holds_alternative<MergeTree>(pattern)) return kinds == "ii";
  if (holds_any<PaintRegions, MeasureRegions>(pattern)) {
    return kinds == "r";
  }
  if (const auto* reduce = std::get_if<Reduce>(&pattern)) {
    return only("s", 1) && (starts_with_image ? bool(reduce->add_pixels)
                                              : kinds[0] == 'o' && bool(reduce->add_object));
  }
  if (holds_any<Pointwise, Stencil>(pattern)) {
    return starts_with_image && only("bis");
  }
  return kinds == "o";
}

/// Null if the pattern's own values are sound.
const char* fault_of(const Pattern& pattern, const std::vector<Node>& inputs) {
  if (const auto* stencil = std::get_if<Stencil>(&pattern)) {
    if (min_per_axis(stencil->halo, {}) != Point{}) return "its halo must not be negative";
  } else if (const auto* sweep = std::get_if<LineSweep>(&pattern)) {
    if (sweep->axes.empty() || sweep->forward_numbers < 1 || sweep->backward_numbers < 1)
      return "its lines need an axis, and a number to carry each way";
    if (sweep->axes.size() > 1 && !sweep->combine) return "it must combine its axes";
    if (sweep->format.is_binary()) return "its lines cannot give a mask";
  } else if (const auto* paint = std::get_if<PaintRegions>(&pattern)) {
    if (paint->format.is_binary()) return "regions cannot be painted as a mask";
  } else if (std::holds_alternative<MergeTree>(pattern)) {
    for (const Node& input : inputs) {
      const PixelFormat format = input.info().format;
      if (format.type != SampleType::uint8 || format.channels > Shade::most_channels)
        return "takes uint8 with up to 3 channels";
    }
    if (inputs[0].info().format != inputs[1].info().format) return "its inputs must be of one type";
  }
  return nullptr;
}

}  // namespace

std::optional<double> Argument::number() const {
  if (const auto* number = std::get_if<double>(&value_)) return *number;
  const std::string text = this->text();
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string Argument::text() const {
  if (const auto* number = std::get_if<double>(&value_)) return fmt::format("{}", *number);
  return resource() != nullptr ? resource()->hash() : std::get<std::string>(value_);
}

Operation::Operation(Declaration declaration)
    : declaration_(std::make_shared<const Declaration>(std::move(declaration))) {
  if (!declaration_->is_unlisted) registry().push_back(this);
}

Operation::~Operation() {
  if (!declaration_->is_unlisted) std::erase(registry(), this);
}

Node Operation::operator()(std::vector<Node> inputs, const Arguments& arguments) const {
  return declaration_->build(Call(*this, std::move(inputs), arguments));
}

std::vector<const Operation*> operations() {
  std::vector<const Operation*> sorted = registry();
  std::stable_sort(sorted.begin(), sorted.end(), [](const Operation* a, const Operation* b) {
    return a->declaration().name < b->declaration().name;
  });
  return sorted;
}

Call::Call(const Operation& operation, std::vector<Node> inputs, const Arguments& arguments)
    : operation_(operation), inputs_(std::move(inputs)) {
  check_inputs();
  for (const Parameter& parameter : operation.declaration().parameters) {
    const auto given = arguments.find(parameter.name);
    if (given == arguments.end() && !parameter.fallback) {
      refuse(fmt::format("{} must be given", parameter.name));
    }
    arguments_.emplace(
        parameter.name,
        checked(parameter, given != arguments.end() ? given->second : *parameter.fallback));
  }
  for (const auto& [name, value] : arguments) {
    if (!arguments_.contains(name)) refuse(fmt::format("there is no parameter {}", name));
  }
}

void Call::check_inputs() const {
  const std::vector<InputRule>& rules = operation_.declaration().inputs;
  if (inputs_.empty() || inputs_.size() != rules.size()) {
    refuse(fmt::format("takes {} inputs, not {}", rules.size(), inputs_.size()));
  }
  for (std::size_t index = 0; index < rules.size(); ++index) {
    const InputRule& rule = rules[index];
    const Node& node = inputs_[index];
    if (detail::NodeAccess::dag(node) != detail::NodeAccess::dag(inputs_[0])) {
      refuse("its inputs belong to different workflows");
    }
    if (node.kind() != rule.kind) {
      refuse(fmt::format("{} must be {}, not {}", rule.name, to_string(rule.kind),
                         to_string(node.kind())));
    }
    const PixelFormat format = node.info().format;
    if ((!rule.types.empty() && !holds(rule.types, format.type)) ||
        (rule.channels != 0 && rule.channels != format.channels)) {
      refuse(fmt::format("{} must be {}, not {}", rule.name, describe(rule), to_string(format)));
    }
  }
}

Argument Call::checked(const Parameter& parameter, const Argument& argument) const {
  if (parameter.read_resource) {
    const bool is_built_in = parameter.fallback && argument.text() == parameter.fallback->text();
    if (is_built_in || argument.resource() != nullptr) return argument;
    return parameter.read_resource(argument.text());
  }
  if (!parameter.choices.empty()) {
    if (holds(parameter.choices, argument.text())) return argument.text();
    refuse(fmt::format("{} must be {}, not {}", parameter.name,
                       fmt::join(parameter.choices, " or "), argument.text()));
  }
  const auto check = [&](double number, const std::string& text) {
    if (number >= parameter.lowest && number <= parameter.highest &&
        (!parameter.whole || (number == std::floor(number) && std::abs(number) < 9e18))) {
      return number;
    }
    refuse(fmt::format("{}{} must be {}, not {}", parameter.is_array ? "each value of " : "",
                       parameter.name, describe_range(parameter), text));
  };
  if (!parameter.is_array) return check(argument.number().value_or(NAN), argument.text());
  const Array array = parsed(parameter, argument);
  for (const double number : array.values()) check(number, Argument(number).text());
  return array;
}

Array Call::parsed(const Parameter& parameter, const Argument& argument) const {
  try {
    return Array::parse(argument.text());
  } catch (const UsageError& error) {
    refuse(fmt::format("{}: {}", parameter.name, error.what()));
  }
}

void Call::refuse(std::string_view reason) const {
  throw UsageError(fmt::format("{}: {}", operation_.declaration().name, reason));
}

void Call::require_same_format() const {
  for (const Node& node : inputs_) {
    if (node.kind() == NodeKind::image && node.info().format != inputs_[0].info().format) {
      refuse(fmt::format("its inputs must be of one type, not {} and {}",
                         to_string(inputs_[0].info().format), to_string(node.info().format)));
    }
  }
}

void Call::check_shapes(const Pattern& pattern) const {
  const Size size = inputs_[0].info().size;
  const bool is_gate = std::holds_alternative<Gate>(pattern);
  std::string kinds;
  for (const Node& node : inputs_) {
    const bool is_binary = node.kind() == NodeKind::image && node.info().format.is_binary();
    kinds += is_binary ? 'b' : std::string_view("iotsr")[static_cast<std::size_t>(node.kind())];
    if (node.kind() != NodeKind::statistic && !is_gate && node.info().size != size) {
      refuse(fmt::format("its inputs must be of one size, not {} and {}", to_string(size),
                         to_string(node.info().size)));
    }
  }
  if (!suits(pattern, kinds)) refuse("its pattern cannot take the inputs that it declares");
  if (const char* fault = fault_of(pattern, inputs_)) refuse(fault);
  const auto* wavefront = std::get_if<Wavefront>(&pattern);
  if (wavefront != nullptr && wavefront->closed) require_same_format();
  const bool takes_volumes = std::visit(
      []<class Chosen>(const Chosen&) {
        return is_one_of<Chosen, Pointwise, Stencil, Warp, Reduce, Wavefront, LineSweep>;
      },
      pattern);
  if (size.depth > 1 && !takes_volumes) refuse("takes flat images, not volumes");
}

Node Call::emit(Pattern pattern) const {
  check_shapes(pattern);
  detail::NodeData node{.name = operation_.declaration().name,
                        .info = inputs_[0].info(),
                        .cost = operation_.declaration().cost};
  for (const auto& [name, value] : arguments_) {
    node.details += fmt::format("{}{}={}", node.details.empty() ? "" : " ", name, value.text());
  }
  std::visit([&](const auto& chosen) { set_result(node, chosen); }, pattern);
  if (const std::string excess = detail::excess_of(node.info.size, node.info.format.channels);
      !excess.empty())
    refuse("its result's " + excess);
  return detail::NodeAccess::add(detail::NodeAccess::dag(inputs_[0]), std::move(node), inputs_,
                                 operation_.declaration_);
}

}  // namespace tilewave
