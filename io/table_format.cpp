#include "tilewave/io/table_format.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tilewave/io/file.hpp"
#include "tilewave/io/gzip.hpp"
#include "tilewave/io/outline.hpp"

namespace tilewave::detail {
namespace {

constexpr Index longest_number = 32;

/// Rounds to a power of ten, `Unit`, and drops trailing zeros. No locale has a say. Returns the
/// end.
template <std::uint32_t Unit>
char* write_number(char* text, double value) {
  char* const limit = text + longest_number;
  if (std::abs(value) >= 1e12) return std::to_chars(text, limit, value).ptr;
  const auto units = static_cast<Index>(2 * std::abs(value) * Unit + 1) / 2;
  if (value < 0 && units > 0) *text++ = '-';
  char* const point = std::to_chars(text, limit, units / Unit).ptr;
  if (units % Unit == 0) return point;
  char* end = std::to_chars(point, limit, static_cast<std::uint32_t>(Unit + units % Unit)).ptr;
  while (end[-1] == '0') --end;
  *point = '.';
  return end;
}

constexpr auto write_measurement = write_number<1'000'000>;
constexpr auto write_coordinate = write_number<100>;

TableFormat csv_format(const std::vector<std::string>& columns) {
  TableFormat format{.extension = ".csv", .header = "id"};
  for (const std::string& column : columns) format.header += ',' + csv_field(column);
  format.header += '\n';
  format.append_rest = [](Object, std::span<const double> values, std::string& text,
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
  return format;
}

/// Writes one axis of a ring's corners, of which every other repeats the one before.
class AxisWriter {
 public:
  char* operator()(char* text, double value) {
    if (value == last_value_) {
      std::memmove(text, last_text_, longest_number);
    } else {
      length_ = write_coordinate(text, value) - text;
    }
    last_value_ = value;
    last_text_ = text;
    return text + length_;
  }

 private:
  double last_value_ = NAN;
  const char* last_text_ = nullptr;
  Index length_ = 0;
};

void append_ring(std::string& text, const Ring& ring, const ImageInfo& image, Scratch& scratch) {
  const Scratch::Scope scope(scratch);
  char* const first =
      scratch.array<char>((std::ssize(ring) + 1) * (2 * longest_number + 4) + 1).data();
  char* end = first;
  AxisWriter write_x;
  AxisWriter write_y;
  for (std::size_t corner = 0; corner <= ring.size(); ++corner) {
    const PerAxis at = image.to_full_resolution(ring[corner < ring.size() ? corner : 0]);
    *end++ = corner == 0 ? '[' : ',';
    *end++ = '[';
    end = write_x(end, at.x);
    *end++ = ',';
    end = write_y(end, at.y);
    *end++ = ']';
  }
  *end++ = ']';
  text.append(first, end - first);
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
      std::array<char, longest_number> digits{};
      text.append(digits.data(), write_measurement(digits.data(), values[column]) - digits.data());
    }
    text += R"(}},"geometry":{"type":"Polygon","coordinates":[)";
    for (const Ring& ring : trace_outline(object, scratch)) {
      if (text.back() != '[') text += ',';
      append_ring(text, ring, image, scratch);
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
