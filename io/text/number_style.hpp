#pragma once

#include <string>
#include <string_view>

namespace tilewave {

/// How a table writes its numbers. "1,040" alone may be 1.04 or 1040, so all of a table's numbers
/// are noted before any is read.
class NumberStyle {
 public:
  explicit NumberStyle(char separator) : separator_(separator) {}

  void note(std::string_view cell);
  /// Throws a `UsageError` that quotes the cell, if that is no number or could be either of two.
  double read(std::string_view cell) const;

 private:
  bool is_decimal(char mark, std::string_view cell) const;

  char separator_;
  bool has_decimal_points_ = false;
  bool has_decimal_commas_ = false;
};

}  // namespace tilewave
