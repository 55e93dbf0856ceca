#include "tilewave/graph/tables.hpp"

#include <fmt/core.h>

#include "tilewave/graph/column_access.hpp"
#include "tilewave/graph/dag.hpp"

namespace tilewave {
namespace {

using namespace detail;
using Given = std::span<const double>;

/// The node that made the objects or regions which this one has some of.
Node root_of(const Node& node) {
  return NodeAccess::data(node).traits().keys == Keys::fresh ? node
                                                             : root_of(NodeAccess::inputs(node)[0]);
}

Objects with_rows(const Objects& objects, const Table& table) {
  return Objects(NodeAccess::add(
      NodeAccess::dag(objects),
      {"filter", "", NodeKind::objects, objects.info(), 0.1, ObjectsWithRows(), {}, true},
      {objects, table}, nullptr));
}

/// The rows for which it holds, with the first so many columns of its table.
Table rows_where(const Column& condition, const Columns& columns) {
  if (condition.info().type != ColumnType::boolean)
    throw UsageError(
        fmt::format("filter: {} is no boolean; compare it with a number", condition.info().name));
  const auto keep = [holds = ColumnAccess::formula(condition)](Given given, std::span<double> row) {
    std::copy_n(given.begin(), row.size(), row.begin());
    return holds(given.data()) > 0;
  };
  return map_rows("filter rows",
                  fmt::format("{} of {}", ColumnAccess::text(condition), columns.size()),
                  {condition.table()}, {columns, keep, true});
}

}  // namespace

void detail::check_related(const std::string& name, const Node& a, const Node& b) {
  if (root_of(a).is_same_as(root_of(b))) return;
  throw UsageError(fmt::format(
      "{}: the rows are of different objects, from {} and from {}; measure the same ones", name,
      NodeAccess::data(root_of(a)).name, NodeAccess::data(root_of(b)).name));
}

Table detail::map_rows(const std::string& name, const std::string& details,
                       const std::vector<Node>& tables, MapRows pattern,
                       std::shared_ptr<const void> origin) {
  for (const Node& table : tables) check_related(name, tables[0], table);
  return Table(NodeAccess::add(
      NodeAccess::dag(tables[0]),
      {name, details, NodeKind::table, tables[0].info(), 0.05, std::move(pattern), {}, true},
      tables, std::move(origin)));
}

Node detail::subject_of(const Table& table) {
  const std::vector<Node> inputs = NodeAccess::inputs(table);
  const auto subject = [](const Node& node) {
    return node.kind() == NodeKind::table ? subject_of(Table(node)) : node;
  };
  Node first = subject(inputs[0]);
  const Keys keys = NodeAccess::data(table).traits().keys;
  const auto has_them_all = [&](const Node& other) { return subject(other).is_same_as(first); };
  if (keys == Keys::same || first.kind() != NodeKind::objects ||
      (keys == Keys::common && std::all_of(inputs.begin() + 1, inputs.end(), has_them_all))) {
    return first;
  }
  return with_rows(Objects(first), table);
}

Objects objects_of(const Table& table) { return Objects(subject_of(table)); }

bool has_labels(const Objects& objects) {
  return NodeAccess::data(root_of(objects)).traits().has_labels;
}

Table filter(const Table& table, const Column& condition) {
  if (table.columns().empty()) throw UsageError("filter: the table has no columns");
  return rows_where(on_one_table({table[table.columns()[0]], condition})[1], table.column_info());
}

Objects filter(const Objects& objects, const Column& condition) {
  check_related("filter", objects, condition.table());
  return with_rows(objects, rows_where(condition, {}));
}

Table join(const Table& first, const Table& second) {
  Columns columns = first.column_info();
  columns.append(second.column_info());
  return map_rows("join", "", {first, second}, {columns, [](Given given, std::span<double> row) {
                                                  std::copy(given.begin(), given.end(),
                                                            row.begin());
                                                  return true;
                                                }});
}

Table tabulate(const std::vector<Column>& columns) {
  if (columns.empty()) throw UsageError("tabulate: there are no columns");
  const std::vector<Column> together = on_one_table(columns);
  Columns infos;
  std::vector<ColumnAccess::Formula> formulas;
  std::string details;
  for (const Column& column : together) {
    infos.append({column.info()});
    formulas.push_back(ColumnAccess::formula(column));
    details += fmt::format("{}[{}]={} ", column.info().name, column.info().unit,
                           ColumnAccess::text(column));
  }
  return map_rows("tabulate", details, {together[0].table()},
                  {infos, [formulas](Given given, std::span<double> row) {
                     for (std::size_t place = 0; place < row.size(); ++place)
                       row[place] = formulas[place](given.data());
                     return true;
                   }});
}

Table with_column(const Table& table, const std::string& name, const Column& column) {
  std::vector<Column> columns;
  for (const std::string& own : table.columns()) columns.push_back(table[own]);
  const auto place =
      std::find(table.columns().begin(), table.columns().end(), name) - table.columns().begin();
  if (place == std::ssize(columns)) columns.push_back(column);
  columns[place] = column.named(name);
  check_related("with_column", table, column.table());
  return tabulate(columns);
}

Table with_columns(const Table& table, const Columns& more,
                   const std::function<void(Given, std::span<double>)>& fill) {
  Columns columns = table.column_info();
  columns.append(more);
  const auto own = std::make_shared<const std::function<void(Given, std::span<double>)>>(fill);
  return map_rows("add columns", "", {table},
                  {columns,
                   [own](Given given, std::span<double> row) {
                     std::copy(given.begin(), given.end(), row.begin());
                     (*own)(given, row.subspan(given.size()));
                     return true;
                   }},
                  own);
}

}  // namespace tilewave
