#include <fmt/core.h>

#include <cmath>

#include "tilewave/core/error.hpp"
#include "tilewave/graph/column_access.hpp"

namespace tilewave {
namespace {

using Access = detail::ColumnAccess;

/// What an operator makes of its operands' types and units.
enum class Rule { sum, product, quotient, comparison, logic };

ColumnInfo info_of(const Term& term) {
  if (term.column) return term.column->info();
  return {fmt::format("{}", term.number), "",
          term.number == std::floor(term.number) ? ColumnType::integer : ColumnType::real};
}

ColumnInfo combined(const ColumnInfo& a, const char* sign, const ColumnInfo& b, Rule rule) {
  ColumnInfo result(fmt::format("({} {} {})", a.name, sign, b.name),
                    a.unit.empty() ? b.unit : a.unit);
  const bool has_two_units = !a.unit.empty() && !b.unit.empty();
  if (a.type != ColumnType::real && b.type != ColumnType::real) result.type = ColumnType::integer;
  if (rule == Rule::logic && (a.type != ColumnType::boolean || b.type != ColumnType::boolean))
    throw UsageError(fmt::format("{}: {} takes booleans, such as comparisons", result.name, sign));
  if ((rule == Rule::sum || rule == Rule::comparison) && has_two_units && a.unit != b.unit) {
    throw UsageError(fmt::format(
        "{}: the units differ, {} and {}; if that is meant, give one the other's by named",
        result.name, a.unit, b.unit));
  }
  if (rule == Rule::comparison || rule == Rule::logic)
    return {result.name, "", ColumnType::boolean};
  if (rule == Rule::product && has_two_units) {
    const bool is_length = a.unit == b.unit && (a.unit == "um" || a.unit == "px");
    result.unit =
        is_length ? a.unit + '2' : std::min(a.unit, b.unit) + '*' + std::max(a.unit, b.unit);
  }
  if (rule != Rule::quotient) return result;
  if (b.unit.empty()) return {result.name, a.unit};
  return {result.name, a.unit == b.unit ? "" : (a.unit.empty() ? "1" : a.unit) + '/' + b.unit};
}

template <class Operator>
Column combine(const Term& a, const char* sign, const Term& b, Rule rule, Operator apply) {
  const ColumnInfo info = combined(info_of(a), sign, info_of(b), rule);
  std::vector<Column> columns;
  for (const Term* term : {&a, &b}) {
    if (term->column) columns.push_back(*term->column);
  }
  if (columns.empty()) throw UsageError(info.name + ": one of the two must be a column");
  columns = detail::on_one_table(columns);
  const auto formula = [](const Term& term, const Column& column) -> Access::Formula {
    if (term.column) return Access::formula(column);
    return [number = term.number](const double*) { return number; };
  };
  const auto text = [](const Term& term, const Column& column) {
    return term.column ? Access::text(column) : info_of(term).name;
  };
  return Access::make(
      columns[0].table(), info,
      fmt::format("({} {} {})", text(a, columns.front()), sign, text(b, columns.back())),
      [first = formula(a, columns.front()), second = formula(b, columns.back()),
       apply](const double* row) { return static_cast<double>(apply(first(row), second(row))); });
}

Column mapped(const char* name, const Column& column, std::string unit, ColumnType type,
              double (*function)(double)) {
  return Access::make(
      column.table(), {fmt::format("{}({})", name, column.info().name), std::move(unit), type},
      fmt::format("{}({})", name, Access::text(column)),
      [function, own = Access::formula(column)](const double* row) { return function(own(row)); });
}

bool both(double a, double b) { return a > 0 && b > 0; }
bool either(double a, double b) { return a > 0 || b > 0; }

}  // namespace

Column Table::operator[](const std::string& name) const {
  const Index place = column_info().place_of(name);
  return Access::make(*this, column_info()[place], fmt::format("#{}", place),
                      [place](const double* row) { return row[place]; });
}

Column Column::named(std::string name, std::optional<std::string> unit) const {
  Column renamed = *this;
  renamed.info_ = {std::move(name), std::move(unit).value_or(info_.unit), info_.type};
  return renamed;
}

std::vector<Column> detail::on_one_table(const std::vector<Column>& columns) {
  Table all = columns.at(0).table();
  std::vector<std::pair<Table, Index>> offsets{{all, 0}};
  std::vector<Index> chosen;
  for (const Column& column : columns) {
    const auto is_its_own = [&](const auto& part) { return part.first.is_same_as(column.table()); };
    if (std::none_of(offsets.begin(), offsets.end(), is_its_own)) {
      offsets.emplace_back(column.table(), std::ssize(all.columns()));
      all = join(all, column.table());
    }
    chosen.push_back(std::find_if(offsets.begin(), offsets.end(), is_its_own)->second);
  }
  if (offsets.size() == 1) return columns;
  std::vector<Column> moved;
  for (const Column& column : columns) {
    const Index offset = chosen[moved.size()];
    moved.push_back(Access::make(
        all, column.info(), fmt::format("{}[{}]", offset, Access::text(column)),
        [offset, own = Access::formula(column)](const double* row) { return own(row + offset); }));
  }
  return moved;
}

Column operator+(const Term& a, const Term& b) {
  return combine(a, "+", b, Rule::sum, std::plus());
}
Column operator-(const Term& a, const Term& b) {
  return combine(a, "-", b, Rule::sum, std::minus());
}
Column operator*(const Term& a, const Term& b) {
  return combine(a, "*", b, Rule::product, std::multiplies());
}
Column operator/(const Term& a, const Term& b) {
  return combine(a, "/", b, Rule::quotient, std::divides());
}
Column operator>(const Term& a, const Term& b) {
  return combine(a, ">", b, Rule::comparison, std::greater());
}
Column operator>=(const Term& a, const Term& b) {
  return combine(a, ">=", b, Rule::comparison, std::greater_equal());
}
Column operator<(const Term& a, const Term& b) {
  return combine(a, "<", b, Rule::comparison, std::less());
}
Column operator<=(const Term& a, const Term& b) {
  return combine(a, "<=", b, Rule::comparison, std::less_equal());
}
Column operator==(const Term& a, const Term& b) {
  return combine(a, "==", b, Rule::comparison, std::equal_to());
}
Column operator!=(const Term& a, const Term& b) {
  return combine(a, "!=", b, Rule::comparison, std::not_equal_to());
}
Column operator&&(const Column& a, const Column& b) {
  return combine(a, "&&", b, Rule::logic, both);
}
Column operator||(const Column& a, const Column& b) {
  return combine(a, "||", b, Rule::logic, either);
}

Column operator!(const Column& column) {
  if (column.info().type != ColumnType::boolean)
    throw UsageError(column.info().name + ": ! takes a boolean, such as a comparison");
  return mapped("not", column, "", ColumnType::boolean,
                [](double value) { return value > 0 ? 0.0 : 1.0; });
}

Column sqrt(const Column& column) {
  const std::string& unit = column.info().unit;
  return mapped("sqrt", column, unit == "um2" || unit == "px2" ? unit.substr(0, 2) : "",
                ColumnType::real, [](double value) { return std::sqrt(value); });
}

Column log(const Column& column) {
  return mapped("log", column, "", ColumnType::real, [](double value) { return std::log(value); });
}

Column abs(const Column& column) {
  return mapped("abs", column, column.info().unit, column.info().type,
                [](double value) { return std::abs(value); });
}

Column floor(const Column& column) {
  return mapped("floor", column, column.info().unit, ColumnType::integer,
                [](double value) { return std::floor(value); });
}

}  // namespace tilewave
