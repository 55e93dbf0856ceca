#pragma once

#include <functional>
#include <optional>

#include "tilewave/graph/node.hpp"

/// Tables as values. Their rows stay with the tiles that own their objects, so none of these moves
/// a row between ranks. Tables go together if their objects come from the same ones, by `filter` or
/// `expand`; a row is then matched with that of the same object, and left out if there is none.
namespace tilewave {
namespace detail {
struct ColumnAccess;
}

/// A value for each row of a table: one of its columns, or a formula of some. It adds nothing to
/// the workflow until it is used.
class Column {
 public:
  const Table& table() const { return table_; }
  const ColumnInfo& info() const { return info_; }
  Column named(std::string name, std::optional<std::string> unit = std::nullopt) const;

 private:
  friend struct detail::ColumnAccess;
  using Formula = std::function<double(const double* row)>;
  Column(Table table, ColumnInfo info, std::string text, Formula formula)
      : table_(std::move(table)),
        info_(std::move(info)),
        text_(std::move(text)),
        formula_(std::move(formula)) {}

  Table table_;
  ColumnInfo info_;
  std::string text_;  ///< Tells formulas apart.
  Formula formula_;
};

/// A column or a number.
struct Term {
  // NOLINTBEGIN(google-explicit-constructor): either is written as it is.
  Term(Column given) : column(std::move(given)) {}
  Term(double given) : number(given) {}
  // NOLINTEND(google-explicit-constructor)

  std::optional<Column> column;
  double number = 0;
};

/// Sums and comparisons refuse columns of different units.
Column operator+(const Term& a, const Term& b);
Column operator-(const Term& a, const Term& b);
Column operator*(const Term& a, const Term& b);
Column operator/(const Term& a, const Term& b);
Column sqrt(const Column& column);
Column log(const Column& column);
Column abs(const Column& column);
/// As integers, so that it can make groups of real numbers.
Column floor(const Column& column);

/// These give booleans. With NaN, only `!=` is true.
Column operator>(const Term& a, const Term& b);
Column operator>=(const Term& a, const Term& b);
Column operator<(const Term& a, const Term& b);
Column operator<=(const Term& a, const Term& b);
Column operator==(const Term& a, const Term& b);
Column operator!=(const Term& a, const Term& b);
Column operator&&(const Column& a, const Column& b);
Column operator||(const Column& a, const Column& b);
Column operator!(const Column& column);

/// The rows, or the objects, for which a boolean is true. Their ids are then counted anew.
Table filter(const Table& table, const Column& condition);
Objects filter(const Objects& objects, const Column& condition);

/// The columns of both. Those of the second get "_2" where the first has their names.
Table join(const Table& first, const Table& second);
Table tabulate(const std::vector<Column>& columns);
/// Adds the column, or replaces the one of that name.
Table with_column(const Table& table, const std::string& name, const Column& column);
/// Adds columns that a function fills from a row's values. It runs on several threads at once.
Table with_columns(
    const Table& table, const Columns& more,
    const std::function<void(std::span<const double> given, std::span<double> added)>& fill);

/// The objects that it has rows for.
Objects objects_of(const Table& table);
/// Whether they come from a label image, and so have its values.
bool has_labels(const Objects& objects);

namespace detail {
/// The same for objects or regions.
Node subject_of(const Table& table);
}  // namespace detail

}  // namespace tilewave
