#include <nanobind/stl/map.h>
#include <nanobind/stl/variant.h>

#include "bindings.hpp"

namespace tilewave::python {
namespace {

using Given =
    std::variant<double, std::string, nb::ndarray<const double, nb::ndim<3>, nb::c_contig>>;

Argument argument_of(const Given& given) {
  if (given.index() == 0) return std::get<0>(given);
  if (given.index() == 1) return std::get<1>(given);
  const auto& numbers = std::get<2>(given);
  const auto side = [&](int axis) { return static_cast<Index>(numbers.shape(axis)); };
  return Array({side(2), side(1), side(0)}, {numbers.data(), numbers.data() + numbers.size()});
}

nb::dict describe(const Parameter& parameter) {
  nb::dict facts;
  facts["name"] = parameter.name;
  facts["help"] = parameter.help;
  facts["default"] = parameter.fallback ? std::optional(parameter.fallback->text()) : std::nullopt;
  facts["choices"] = parameter.choices;
  const bool is_file = parameter.read_resource || parameter.is_polygons || parameter.is_path;
  facts["kind"] = is_switch(parameter)         ? "switch"
                  : !parameter.choices.empty() ? "choice"
                  : is_file                    ? "file"
                  : parameter.is_text          ? "text"
                  : parameter.is_array         ? "array"
                  : parameter.whole            ? "whole"
                                               : "number";
  return facts;
}

nb::list describe_operations() {
  nb::list all;
  for (const Operation* operation : operations()) {
    const Declaration& declared = operation->declaration();
    nb::list inputs;
    nb::list parameters;
    for (const InputRule& rule : declared.inputs)
      inputs.append(nb::make_tuple(rule.name, static_cast<int>(rule.kind)));
    for (const Parameter& parameter : declared.parameters) parameters.append(describe(parameter));
    all.append(nb::make_tuple(declared.name, declared.summary, inputs, parameters));
  }
  return all;
}

Node apply(const std::string& name, const std::vector<Node>& inputs,
           const std::map<std::string, Given>& given) {
  Arguments arguments;
  for (const auto& [key, value] : given) arguments.emplace(key, argument_of(value));
  for (const Operation* operation : operations()) {
    if (operation->declaration().name == name) return (*operation)(inputs, arguments);
  }
  throw UsageError("there is no operation " + name);
}

Column combine(const std::string& name, nb::handle first, nb::handle second) {
  using Operator = Column (*)(const Term&, const Term&);
  static const std::map<std::string, Operator> operators{
      {"add", operator+ },
       {"subtract", operator- },
        {"multiply", operator* },
         {"divide", operator/ },
          {"gt", operator> },
           {"ge", operator>= },
            {"lt", operator<}, {"le", operator<= }, {"eq", operator== }, {"ne", operator!= } };
  const auto term = [](nb::handle value) {
    return nb::isinstance<Column>(value) ? Term(nb::cast<Column>(value))
                                         : Term(nb::cast<double>(value));
  };
  if (name == "and") return nb::cast<Column>(first) && nb::cast<Column>(second);
  if (name == "or") return nb::cast<Column>(first) || nb::cast<Column>(second);
  return operators.at(name)(term(first), term(second));
}

void bind_tables(nb::module_& module) {
  nb::class_<Column>(module, "Column")
      .def("negated", [](const Column& column) { return !column; })
      .def("paint", [](const Column& column) -> Node { return paint(column); });
  module.def("combine", combine);
  module.def("column",
             [](const Node& table, const std::string& name) { return Table(table)[name]; });
  module.def("filter", [](const Node& node, const Column& condition) -> Node {
    if (node.kind() == NodeKind::table) return filter(Table(node), condition);
    return filter(Objects(node), condition);
  });
  module.def("join", [](const Node& a, const Node& b) -> Node { return join(Table(a), Table(b)); });
  module.def("with_column",
             [](const Node& table, const std::string& name, const Column& column) -> Node {
               return with_column(Table(table), name, column);
             });
}

}  // namespace

void bind_nodes(nb::module_& module) {
  nb::class_<Node>(module, "Node")
      .def_prop_ro("kind", [](const Node& node) { return static_cast<int>(node.kind()); })
      .def_prop_ro("shape",
                   [](const Node& node) {
                     const Size size = node.info().size;
                     return nb::make_tuple(size.depth, size.height, size.width,
                                           node.info().format.channels);
                   })
      .def_prop_ro("type", [](const Node& node) { return to_string(node.info().format.type); })
      .def_prop_ro("mpp",
                   [](const Node& node) -> nb::object {
                     const std::optional<PerAxis> mpp = node.info().mpp;
                     return mpp ? nb::object(nb::make_tuple(mpp->x, mpp->y)) : nb::none();
                   })
      .def_prop_ro("channel_names", [](const Node& node) { return node.info().channel_names; })
      .def_prop_ro("columns", [](const Node& node) { return Table(node).columns(); });
  module.def("operations", describe_operations);
  module.def("apply", apply);
  bind_tables(module);
}

}  // namespace tilewave::python
