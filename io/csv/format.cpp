#include "tilewave/io/format.hpp"

#include "tilewave/io/csv/csv.hpp"
#include "tilewave/io/text/numbers.hpp"

namespace tilewave {
namespace {

using namespace detail;

TableSink csv_sink(const std::vector<std::string>& columns, const ImageInfo& /*image*/) {
  TableSink sink{.header = "id"};
  for (const std::string& column : columns) sink.header += ',' + csv_field(column);
  sink.header += '\n';
  sink.append_rest = [](Object, std::span<const double> values, std::string& text,
                        Scratch& scratch) {
    const Scratch::Scope scope(scratch);
    char* const row = scratch.array<char>(std::ssize(values) * (longest_number + 1) + 1).data();
    char* end = row;
    for (const double value : values) {
      *end++ = ',';
      if (std::isfinite(value)) end = write_measurement(end, value);
    }
    *end++ = '\n';
    text.append(row, end - row);
  };
  return sink;
}

const Format csv({.name = "CSV", .suffixes = {".csv"}, .write_table = csv_sink});

}  // namespace

std::string csv_field(std::string text) {
  // A spreadsheet would run these as formulas.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace tilewave
