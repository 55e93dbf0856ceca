#include "tilewave/io/format.hpp"

#include "tilewave/io/csv/csv.hpp"
#include "tilewave/io/text/numbers.hpp"

namespace tilewave {
namespace {

using namespace detail;

TableSink csv_sink(const TableLayout& table) {
  TableSink sink{.header = "id"};
  for (const ColumnInfo& column : table.columns) sink.header += ',' + csv_field(column.name);
  sink.header += '\n';
  std::vector<std::vector<std::string>> fields = table.texts;
  for (std::vector<std::string>& texts : fields)
    std::transform(texts.begin(), texts.end(), texts.begin(), csv_field);
  sink.append_rest = [fields](Object, std::span<const double> values, std::string& text,
                              Scratch& scratch) {
    const Scratch::Scope scope(scratch);
    char* const row = scratch.array<char>(std::ssize(values) * (longest_number + 1) + 1).data();
    char* end = row;
    for (std::size_t column = 0; column < values.size(); ++column) {
      *end++ = ',';
      if (fields[column].empty()) {
        if (std::isfinite(values[column])) end = write_measurement(end, values[column]);
      } else if (const auto place = text_for(values[column], fields[column])) {
        text.append(row, end - row).append(fields[column][*place]);
        end = row;
      }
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
