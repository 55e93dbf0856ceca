#pragma once

#include <string_view>

#include "tilewave/graph/parameter.hpp"
#include "tilewave/graph/patterns.hpp"

namespace tilewave {

struct InputRule {
  std::string name;
  std::vector<SampleType> types;  ///< Empty for any.
  int channels = 0;               ///< 0 for any.
  NodeKind kind = NodeKind::image;
};

class Call;

/// Roughly how many nanoseconds a core takes for a pixel of the input: a number, or a function of
/// the call. It seeds the performance model, and calls whose costs differ much do not share one.
class Cost {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a cost is written as either.
  Cost(double constant) : function_([constant](const Call&) { return constant; }) {}
  template <std::invocable<const Call&> Function>
  Cost(Function function) : function_(std::move(function)) {}
  // NOLINTEND(google-explicit-constructor)

  double operator()(const Call& call) const { return function_(call); }

 private:
  std::function<double(const Call&)> function_;
};

/// All that there is to say about an operation. Its checks, its codelet, its cost estimate and its
/// entry in `tilewave apply` follow from this.
struct Declaration {
  std::string name;
  std::string summary;
  std::vector<InputRule> inputs;
  std::vector<Parameter> parameters;
  Cost cost = 1;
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
  Array array(const std::string& name) const;
  const std::vector<Polygon>& polygons(const std::string& name) const {
    return *arguments_.at(name).polygons();
  }
  /// Null if the built-in one is meant.
  const Resource* resource(const std::string& name) const { return arguments_.at(name).resource(); }
  /// All of them, the defaults too, for passing on and for `Fields::options`.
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
  /// Its channels keep the first input's names if there are as many, unless others are given.
  Node emit(Pattern pattern, std::optional<std::vector<std::string>> channel_names = {}) const;

 private:
  friend class Operation;
  Call(const Operation& operation, std::vector<Node> inputs, const Arguments& arguments);
  void check_inputs() const;
  void check_against(const Traits& traits) const;

  const Operation& operation_;
  std::vector<Node> inputs_;
  Arguments arguments_;
};

}  // namespace tilewave
