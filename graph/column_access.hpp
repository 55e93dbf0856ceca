#pragma once

#include "tilewave/graph/patterns/map_rows.hpp"
#include "tilewave/graph/tables.hpp"

namespace tilewave::detail {

struct ColumnAccess {
  using Formula = Column::Formula;

  static Column make(Table table, ColumnInfo info, std::string text, Formula formula) {
    return {std::move(table), std::move(info), std::move(text), std::move(formula)};
  }
  static const std::string& text(const Column& column) { return column.text_; }
  static const Formula& formula(const Column& column) { return column.formula_; }
};

/// The same columns, as those of one table. Its first columns are those of the first one's table.
std::vector<Column> on_one_table(const std::vector<Column>& columns);

/// Throws a `UsageError` that names the operation, unless the two go together.
void check_related(const std::string& name, const Node& a, const Node& b);

/// `details` and `origin` must tell the kernel from all others of that name.
Table map_rows(const std::string& name, const std::string& details, const std::vector<Node>& tables,
               MapRows pattern, std::shared_ptr<const void> origin = nullptr);

}  // namespace tilewave::detail
