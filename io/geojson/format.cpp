#include "tilewave/io/format.hpp"

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tilewave/io/geojson/outline.hpp"
#include "tilewave/io/text/numbers.hpp"

namespace tilewave::detail {
namespace {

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

/// QuPath's own names and colours.
constexpr std::array classes{R"(,"classification":{"name":"Negative","color":[90,90,180]})",
                             R"(,"classification":{"name":"1+","color":[255,215,0]})",
                             R"(,"classification":{"name":"2+","color":[225,150,50]})",
                             R"(,"classification":{"name":"3+","color":[200,50,50]})",
                             R"(,"classification":{"name":"Positive","color":[200,50,50]})"};

std::string in_quotes(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

const char* class_of(double verdict, double grade) {
  const std::size_t positive = grade >= 1 && grade <= 3 ? static_cast<std::size_t>(grade) : 4;
  return classes.at(verdict > 0 ? positive : 0);
}

void append_geometry(std::string& text, Object object, const ImageInfo& image, Scratch& scratch) {
  const std::vector<Polygon> pieces = trace_outline(object, scratch);
  text += pieces.size() == 1 ? R"(}},"geometry":{"type":"Polygon","coordinates":)"
                             : R"(}},"geometry":{"type":"MultiPolygon","coordinates":[)";
  for (const Polygon& piece : pieces) {
    text += &piece == pieces.data() ? "[" : ",[";
    for (const Ring& ring : piece) {
      if (text.back() != '[') text += ',';
      append_ring(text, ring, image, scratch);
    }
    text += ']';
  }
  text += pieces.size() == 1 ? "}}" : "]}}";
}

TableSink geojson_sink(const TableLayout& table) {
  const std::vector<std::string> names = table.columns.names();
  std::vector<std::string> keys;
  std::vector<std::vector<std::string>> properties = table.texts;
  for (std::size_t column = 0; column < names.size(); ++column) {
    keys.push_back(in_quotes(names[column]) + ':');
    for (std::string& text : properties[column]) text = ',' + keys.back() + in_quotes(text);
  }
  const auto place_of = [&](const char* name) -> std::size_t {
    return std::find(names.begin(), names.end(), name) - names.begin();
  };
  const auto append_rest = [keys, properties, image = table.image, verdict = place_of("positive"),
                            grade = place_of("grade")](Object object,
                                                       std::span<const double> values,
                                                       std::string& text, Scratch& scratch) {
    text += '"';
    if (verdict < values.size())
      text += class_of(values[verdict], grade < values.size() ? values[grade] : 0);
    // QuPath takes only numbers as measurements.
    for (std::size_t column = 0; column < values.size(); ++column) {
      if (const auto place = text_for(values[column], properties[column]))
        text += properties[column][*place];
    }
    text += R"(,"measurements":{)";
    for (std::size_t column = 0; column < values.size(); ++column) {
      if (!std::isfinite(values[column]) || !properties[column].empty()) continue;
      if (text.back() != '{') text += ',';
      text += keys[column];
      std::array<char, longest_number> digits{};
      text.append(digits.data(), write_measurement(digits.data(), values[column]) - digits.data());
    }
    append_geometry(text, object, image, scratch);
  };
  // QuPath wants a UUID in a top-level id, and makes a slow annotation of any other object type.
  return {.header = "{\"type\":\"FeatureCollection\",\"features\":[\n",
          .before_id = R"({"type":"Feature","properties":{"objectType":"detection","name":")",
          .append_rest = append_rest,
          .between_rows = ",\n",
          .footer = "\n]}\n",
          .needs_objects = true};
}

const Format geojson({.name = "GeoJSON", .suffixes = {".geojson"}, .write_table = geojson_sink});

}  // namespace
}  // namespace tilewave::detail
