#pragma once

#include <list>
#include <map>

#include "tilewave/workflows/nuclei/report/identity.hpp"

namespace tilewave::detail {

/// The names of columns, each with its field as CSV has it.
using CsvRow = std::vector<std::pair<std::string, std::string>>;

/// Empty for what is neither a text nor a finite number.
std::string field_of(const Json& value);
CsvRow fields_of(const Json& object);

/// A table whose rows need not have the same columns.
class RaggedTable {
 public:
  /// Adds those that only this row has, each after the one that it follows there.
  void add_row(const CsvRow& fields);
  std::string text() const;

 private:
  struct Column {
    std::string name;
    std::vector<std::string> fields;  ///< Up to the last row that has one.
  };

  std::list<Column> columns_;
  std::map<std::string, std::list<Column>::iterator> places_;
  std::size_t rows_ = 0;
};

}  // namespace tilewave::detail
