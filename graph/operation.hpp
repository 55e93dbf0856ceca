#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <optional>
#include <string_view>

#include "tilewave/core/array.hpp"
#include "tilewave/graph/node.hpp"
#include "tilewave/graph/patterns.hpp"

namespace tilewave {

/// The value of a parameter: a number, an array, a resource, or one of its named choices.
class Argument {
 public:
  // NOLINTBEGIN(google-explicit-constructor): arguments are written as plain values.
  template <class Number>
  requires std::is_arithmetic_v<Number> Argument(Number number)
      : value_(static_cast<double>(number)) {}
  Argument(std::string text) : value_(std::move(text)) {}
  Argument(const char* text) : value_(text) {}
  Argument(const Array& array) : value_(array.text()) {}
  Argument(Resource resource) : value_(std::move(resource)) {}
  Argument(Connectivity connectivity) : value_(std::to_string(static_cast<int>(connectivity))) {}
  // NOLINTEND(google-explicit-constructor)

  /// Text counts if it spells a number.
  std::optional<double> number() const;
  /// A resource gives its hash.
  std::string text() const;
  /// Null for any other value.
  const Resource* resource() const { return std::get_if<Resource>(&value_); }

 private:
  std::variant<double, std::string, Resource> value_;
};

using Arguments = std::map<std::string, Argument>;

struct Parameter {
  std::string name;
  std::string help;
  std::optional<Argument> fallback;  ///< Without one, the parameter is required.
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool whole = false;
  std::vector<std::string> choices;  ///< If there are none, it is a number.
  bool is_array = false;             ///< If so, the limits hold for each of its numbers.
  /// If given, it is a resource, which this reads from a file. The fallback names a built-in one.
  std::function<Resource(const std::filesystem::path&)> read_resource;
};

struct InputRule {
  std::string name;
  std::vector<SampleType> types;  ///< Empty for any.
  int channels = 0;               ///< 0 for any.
  NodeKind kind = NodeKind::image;
};

class Call;

/// All that there is to say about an operation. Its checks, its codelet, its cost estimate and its
/// entry in `tilewave apply` follow from this.
struct Declaration {
  std::string name;
  std::string summary;
  std::vector<InputRule> inputs;
  std::vector<Parameter> parameters;
  /// Roughly, in nanoseconds per input pixel on one core.
  double cost = 1;
  /// Returns `call.emit(pattern)`, or a composition of other operations.
  std::function<Node(const Call&)> build;
  /// Why it has no CUDA kernel, if so.
  std::string cpu_only;
  /// For a step of other operations that makes no sense by itself.
  bool is_unlisted = false;
};

/// Define one as a constant at namespace scope. It is listed in `operations()` while it exists.
class Operation {
 public:
  explicit Operation(Declaration declaration);
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  ~Operation();

  const Declaration& declaration() const { return *declaration_; }

  /// Adds the operation to its inputs' workflow. Throws a `UsageError` if they, or the arguments,
  /// do not suit it.
  Node operator()(std::vector<Node> inputs, const Arguments& arguments = {}) const;
  /// The same, for one that takes only images and gives one.
  template <std::same_as<Image>... Images>
  requires(sizeof...(Images) > 0) Image operator()(const Images&... images) const {
    return Image((*this)(std::vector<Node>{images...}));
  }

 private:
  friend class Call;
  std::shared_ptr<const Declaration> declaration_;
};

/// Sorted by name.
std::vector<const Operation*> operations();

/// One use of an operation, with inputs and arguments that have passed the declared checks.
class Call {
 public:
  const Node& input(int index) const { return inputs_.at(index); }
  Image image(int index = 0) const { return Image(input(index)); }

  double number(const std::string& name) const { return arguments_.at(name).number().value(); }
  Index integer(const std::string& name) const { return static_cast<Index>(number(name)); }
  std::string text(const std::string& name) const { return arguments_.at(name).text(); }
  Array array(const std::string& name) const { return Array::parse(text(name)); }
  /// Null if the built-in one is meant.
  const Resource* resource(const std::string& name) const { return arguments_.at(name).resource(); }
  /// All of them, the fallbacks too, for passing on.
  const Arguments& arguments() const { return arguments_; }

  /// Throws a `UsageError` that names the operation.
  [[noreturn]] void refuse(std::string_view reason) const;
  /// Refuses images of different formats.
  void require_same_format() const;

  /// The same operation on inputs that have been prepared for it, with some arguments changed.
  Node again(std::vector<Node> inputs, Arguments changed = {}) const {
    changed.insert(arguments_.begin(), arguments_.end());
    return operation_(std::move(inputs), changed);
  }
  /// Adds the node, or finds the one that the same call has added before.
  Node emit(Pattern pattern) const;

 private:
  friend class Operation;
  Call(const Operation& operation, std::vector<Node> inputs, const Arguments& arguments);
  void check_inputs() const;
  void check_shapes(const Pattern& pattern) const;
  Array parsed(const Parameter& parameter, const Argument& argument) const;
  Argument checked(const Parameter& parameter, const Argument& argument) const;

  const Operation& operation_;
  std::vector<Node> inputs_;
  Arguments arguments_;
};

}  // namespace tilewave
