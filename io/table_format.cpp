#include "tilewave/io/table_format.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <nlohmann/json.hpp>

#include "tilewave/io/file.hpp"
#include "tilewave/io/gzip.hpp"
#include "tilewave/io/outline.hpp"

namespace tilewave::detail {
namespace {

/// Rounds to a power of ten, `Unit`, and drops trailing zeros. No locale has a say.
template <Index Unit>
void append_number(std::string& text, double value) {
  std::array<char, 32> digits{};
  if (std::abs(value) >= 1e12) {
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
    return;
  }
  const auto units = static_cast<Index>(std::floor(std::abs(value) * Unit + 0.5));
  if (value < 0 && units > 0) text += '-';
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), units / Unit).ptr);
  if (units % Unit == 0) return;
  char* end = std::to_chars(digits.begin(), digits.end(), Unit + units % Unit).ptr;
  while (end[-1] == '0') --end;
  digits[0] = '.';
  text.append(digits.data(), end);
}

constexpr auto append_measurement = append_number<1'000'000>;
constexpr auto append_coordinate = append_number<100>;

TableFormat csv_format(const std::vector<std::string>& columns) {
  TableFormat format{.extension = ".csv", .header = "id"};
  for (const std::string& column : columns) format.header += ',' + csv_field(column);
  format.header += '\n';
  format.append_rest = [](Object, std::span<const double> values, std::string& text, Scratch&) {
    for (const double value : values) {
      text += ',';
      if (std::isfinite(value)) append_measurement(text, value);
    }
    text += '\n';
  };
  return format;
}

void append_ring(std::string& text, const Ring& ring, const ImageInfo& image) {
  for (std::size_t corner = 0; corner <= ring.size(); ++corner) {
    const PerAxis at = image.to_full_resolution(ring[corner < ring.size() ? corner : 0]);
    text += corner == 0 ? "[[" : "],[";
    append_coordinate(text, at.x);
    text += ',';
    append_coordinate(text, at.y);
  }
  text += "]]";
}

constexpr const char* positive_class =
    R"(,"classification":{"name":"Positive","color":[200,50,50]})";
constexpr const char* negative_class =
    R"(,"classification":{"name":"Negative","color":[90,90,180]})";

TableFormat geojson_format(const std::vector<std::string>& columns, const ImageInfo& image) {
  std::vector<std::string> keys;
  keys.reserve(columns.size());
  for (const nlohmann::json column : columns) {
    keys.push_back(column.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + ':');
  }
  const std::size_t verdict =
      std::find(columns.begin(), columns.end(), "positive") - columns.begin();
  const auto append_rest = [keys, image, verdict](Object object, std::span<const double> values,
                                                  std::string& text, Scratch& scratch) {
    text += '"';
    if (verdict < values.size()) text += values[verdict] > 0 ? positive_class : negative_class;
    text += R"(,"measurements":{)";
    for (std::size_t column = 0; column < values.size(); ++column) {
      if (!std::isfinite(values[column])) continue;
      if (text.back() != '{') text += ',';
      text += keys[column];
      append_measurement(text, values[column]);
    }
    text += R"(}},"geometry":{"type":"Polygon","coordinates":[)";
    for (const Ring& ring : trace_outline(object, scratch)) {
      if (text.back() != '[') text += ',';
      append_ring(text, ring, image);
    }
    text += "]}}";
  };
  // QuPath wants a UUID in a top-level id, and makes a slow annotation of any other object type.
  return {.extension = ".geojson",
          .header = "{\"type\":\"FeatureCollection\",\"features\":[\n",
          .before_id = R"({"type":"Feature","properties":{"objectType":"detection","name":")",
          .append_rest = append_rest,
          .between_rows = ",\n",
          .footer = "\n]}\n"};
}

}  // namespace

std::string csv_field(std::string text) {
  // A spreadsheet would run these as formulas.
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, "'");
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::filesystem::path path_of_part(const std::filesystem::path& path, Index number) {
  const std::filesystem::path plain = is_gzip_path(path) ? path.stem() : path.filename();
  const std::string stem = plain.stem();
  return path.parent_path() /
         fmt::format("{}-{:04}{}", stem, number, path.filename().string().substr(stem.size()));
}

TableFormat table_format_for(const std::filesystem::path& path,
                             const std::vector<std::string>& columns, const ImageInfo& image) {
  const std::string extension = extension_of(is_gzip_path(path) ? path.stem() : path);
  if (extension == ".csv") return csv_format(columns);
  if (extension == ".geojson") return geojson_format(columns, image);
  throw UsageError(fmt::format("{}: a table's name must end in .csv or .geojson, and .gz if wanted",
                               path.string()));
}

}  // namespace tilewave::detail
