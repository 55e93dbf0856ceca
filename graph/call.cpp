#include <fmt/ranges.h>

#include "tilewave/graph/dag.hpp"
#include "tilewave/graph/operation.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave {
namespace {

using detail::NodeAccess;

std::string describe(const InputRule& rule) {
  std::vector<std::string> types;
  types.reserve(rule.types.size());
  for (const SampleType type : rule.types) types.push_back(to_string(type));
  std::string text = types.empty() ? "an image" : fmt::format("{}", fmt::join(types, " or "));
  if (rule.channels == 0) return text;
  return fmt::format("{} with {} channel{}", text, rule.channels, rule.channels > 1 ? "s" : "");
}

Takes kind_of(const Node& node) {
  switch (node.kind()) {
    case NodeKind::objects:
      return Takes::objects;
    case NodeKind::table:
      return Takes::table;
    case NodeKind::statistic:
      return Takes::statistic;
    case NodeKind::regions:
      return Takes::regions;
    case NodeKind::image:
      break;
  }
  return node.info().format.is_binary() ? Takes::mask : Takes::numbers;
}

bool suits(const PatternInputs& wanted, const std::vector<Node>& inputs) {
  if (inputs.size() < wanted.first.size() + (wanted.last ? 1 : 0) || inputs.size() > wanted.most)
    return false;
  for (std::size_t place = 0; place < inputs.size(); ++place) {
    Takes takes = place < wanted.first.size() ? wanted.first[place] : wanted.further;
    if (place + 1 == inputs.size()) takes = wanted.last.value_or(takes);
    if ((takes | kind_of(inputs[place])) != takes) return false;
  }
  return true;
}

}  // namespace

Call::Call(const Operation& operation, std::vector<Node> inputs, const Arguments& arguments)
    : operation_(operation), inputs_(std::move(inputs)) {
  check_inputs();
  for (const Parameter& parameter : operation.declaration().parameters) {
    const auto given = arguments.find(parameter.name);
    if (given == arguments.end() && !parameter.fallback) {
      refuse(fmt::format("{} must be given", parameter.name));
    }
    try {
      arguments_.emplace(
          parameter.name,
          parameter.checked(given != arguments.end() ? given->second : *parameter.fallback));
    } catch (const UsageError& error) {
      refuse(error.what());
    }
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
    if (NodeAccess::dag(node) != NodeAccess::dag(inputs_[0])) {
      refuse("its inputs belong to different workflows");
    }
    if (node.kind() != rule.kind) {
      refuse(fmt::format("{} must be {}, not {}", rule.name, to_string(rule.kind),
                         to_string(node.kind())));
    }
    const PixelFormat format = node.info().format;
    if ((!rule.types.empty() &&
         std::count(rule.types.begin(), rule.types.end(), format.type) == 0) ||
        (rule.channels != 0 && rule.channels != format.channels)) {
      refuse(fmt::format("{} must be {}, not {}", rule.name, describe(rule), to_string(format)));
    }
  }
}

Array Call::array(const std::string& name) const {
  const Argument& argument = arguments_.at(name);
  return argument.array() != nullptr ? *argument.array() : Array{number(name)};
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

void Call::check_against(const Traits& traits) const {
  const Size size = inputs_[0].info().size;
  for (std::size_t place = 0; place < inputs_.size(); ++place) {
    const Node& node = inputs_[place];
    if (node.kind() != NodeKind::statistic && place != traits.inputs.coarse &&
        node.info().size != size) {
      refuse(fmt::format("its inputs must be of one size, not {} and {}", to_string(size),
                         to_string(node.info().size)));
    }
  }
  if (!suits(traits.inputs, inputs_)) refuse("its pattern cannot take the inputs that it declares");
  if (traits.fault != nullptr) refuse(traits.fault);
  for (const Node& node : inputs_) {
    if (traits.inputs.fault_of == nullptr) break;
    if (const char* fault = traits.inputs.fault_of(node.info().format)) refuse(fault);
  }
  if (traits.inputs.same_format) require_same_format();
  if (size.depth > 1 && !traits.takes_volumes) refuse("takes flat images, not volumes");
}

Node Call::emit(Pattern pattern, std::optional<std::vector<std::string>> channel_names) const {
  const Declaration& declared = operation_.declaration();
  const Traits& traits = pattern.traits();
  check_against(traits);
  ImageInfo info = traits.output.value_or(inputs_[0].info());
  info.format = traits.format.value_or(info.format);
  const bool keeps_channels = info.format.channels == std::ssize(info.channel_names) &&
                              !info.format.is_binary() && traits.result == NodeKind::image;
  if (channel_names || !keeps_channels)
    info.channel_names = std::move(channel_names).value_or(std::vector<std::string>());
  if (traits.result == NodeKind::objects && info.size.height * info.size.depth > INT32_MAX)
    refuse("objects take volumes of at most 2^31 rows in all");
  if (const std::string excess = detail::excess_of(info.size, info.format.channels);
      !excess.empty())
    refuse("its result's " + excess);
  std::string details;
  for (const auto& [name, value] : arguments_) {
    details += fmt::format("{}{}={}", details.empty() ? "" : " ", name, value.text());
  }
  const NodeKind kind = traits.result;
  return NodeAccess::add(NodeAccess::dag(inputs_[0]),
                         {declared.name,
                          std::move(details),
                          kind,
                          info,
                          declared.cost(*this),
                          std::move(pattern),
                          {},
                          !declared.cpu_only.empty()},
                         inputs_, operation_.declaration_);
}

}  // namespace tilewave
