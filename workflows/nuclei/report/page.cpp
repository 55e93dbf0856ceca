#include "tilewave/workflows/nuclei/report/page.hpp"

#include <fmt/core.h>

#include "tilewave/workflows/nuclei/report/html.hpp"
#include "tilewave/workflows/nuclei/report/page_template.hpp"
#include "tilewave/workflows/nuclei/report/signature.hpp"

namespace tilewave::detail {
namespace {

Values named(const std::string& name, const std::string& value) {
  return {{"name", name}, {"value", value}};
}

/// The second can be laid over the first.
Values picture(const Raster& plain, const Raster& marked, const std::string& caption) {
  return {
      {"caption", caption}, {"plain", jpeg_in_base64(plain)}, {"marked", jpeg_in_base64(marked)}};
}

List facts(const Json& record) {
  List all;
  for (const auto& [key, factor, name] : {std::tuple{"nuclei", 1, "nuclei"},
                                          {"tissue_area_mm2", 1, "mm² of tissue"},
                                          {"nuclei_per_mm2", 1, "nuclei per mm²"},
                                          {"positive_fraction", 100, "% positive for DAB"},
                                          {"h_score", 1, "H-score"},
                                          {"hot_spot_positive_fraction", 100, "% in the hot spot"},
                                          {"blurred_fraction", 100, "% blurred"},
                                          {"pen_fraction", 100, "% under pen"}}) {
    for (const Json* part : {&record.at("signature"), &record.at("quality")}) {
      if (part->contains(key))
        all.emplace_back(named(name, rounded(factor * part->at(key).get<double>())));
    }
  }
  return all;
}

List classes(const Json& record) {
  List all;
  for (const Json& own : record.value("classes", Json())) {
    std::string text = fmt::format("{} nuclei in {} mm² of tissue", own.at("nuclei").dump(),
                                   rounded(own.at("tissue_area_mm2")));
    if (own.contains("positive_fraction") && own.at("nuclei") > 0)
      text +=
          fmt::format(", {}% positive", rounded(100 * own.at("positive_fraction").get<double>()));
    all.emplace_back(named(own.at("class"), text));
  }
  return all;
}

List warnings(const Json& record) {
  List all;
  if (const std::size_t count = record.at("bad_tiles").size(); count > 0)
    all.emplace_back(fmt::format(
        "{} bad tile(s) of the file were taken as glass. report.json lists them.", count));
  for (const Json& text : record.at("warnings")) all.emplace_back(text.get<std::string>());
  return all;
}

/// Leaves out half a percent at either end, where a few odd values would squeeze the rest.
Values histogram(const ColumnSummary& column) {
  constexpr Index most_bars = 32;
  const std::vector<Index>& counts = column.histogram;
  Index first = 0;
  Index end = std::ssize(counts);
  for (Index left = column.count / 200; counts[first] <= left;) left -= counts[first++];
  for (Index left = column.count / 200; counts[end - 1] <= left;) left -= counts[--end];
  const Index bins_per_bar = divide_up(end - first, most_bars);
  std::vector<Index> heights(divide_up(end - first, bins_per_bar));
  for (Index bin = first; bin < end; ++bin) heights[(bin - first) / bins_per_bar] += counts[bin];
  const auto tallest = static_cast<double>(*std::max_element(heights.begin(), heights.end()));
  const double width = 220.0 / static_cast<double>(heights.size());
  std::string path;
  for (Index bar = 0; bar < std::ssize(heights); ++bar) {
    path += fmt::format("M{:.1f} 72v-{:.1f}h{:.1f}V72z", static_cast<double>(bar) * width,
                        70 * static_cast<double>(heights[bar]) / tallest, width - 1);
  }
  const auto value_at = [&](Index bin) {
    return rounded(
        std::min(column.maximum, column.minimum + static_cast<double>(bin) * column.bin_width));
  };
  return {{"name", column.name},
          {"bars", path},
          {"lowest", value_at(first)},
          {"highest", value_at(first + bins_per_bar * std::ssize(heights))},
          {"median", rounded(column.median)},
          {"lower_quartile", rounded(column.lower_quartile)},
          {"upper_quartile", rounded(column.upper_quartile)}};
}

/// The page gets mailed around, and directories are often named after patients.
std::string name_of_file(const Json& record, const std::string& role) {
  return std::filesystem::path(record.at("input").at(role).get<std::string>()).filename();
}

List settings(const Json& record) {
  const auto size_of = [](const Json& image) {
    return fmt::format("{} × {} pixels of {} µm", image.at("width").dump(),
                       image.at("height").dump(), rounded(image.at("mpp")));
  };
  List all{named("input", name_of_file(record, "path")), named("size", size_of(record.at("input"))),
           named("working resolution", size_of(record.at("working_resolution"))),
           named("measured as", record.at("stains")),
           named("Tilewave", record.at("tilewave_version"))};
  for (const auto& [name, value] : record.at("parameters").items()) {
    const bool is_file = record.at("input").value(name, Json()).is_string();
    const Json shown = is_file ? Json(name_of_file(record, name)) : value;
    all.emplace_back(named(name, shown.is_string() ? shown.get<std::string>() : shown.dump()));
  }
  return all;
}

List slowest_codelets(const Json& record) {
  std::vector<std::pair<double, std::string>> codelets;
  for (const Json& codelet : record.at("operations"))
    codelets.emplace_back(codelet.at("seconds"), codelet.at("name"));
  std::sort(codelets.rbegin(), codelets.rend());
  codelets.resize(std::min<std::size_t>(codelets.size(), 6));
  List all;
  for (const auto& [seconds, name] : codelets) all.emplace_back(named(name, rounded(seconds)));
  return all;
}

kainjow::mustache::partial partial(const char* text) {
  return [text] { return text; };
}

}  // namespace

std::string report_page(const Json& record, const TableSummary& summary, const Overlay& overlay) {
  std::string title = name_of_file(record, "path");
  if (record.at("input").contains("scene"))
    title += ", scene " + record.at("input").at("scene").dump();
  constexpr std::size_t always_shown = 15;
  List features;
  List more;
  for (const ColumnSummary& column : summary.columns) {
    if (!is_measurement(column.name) || column.count == 0) continue;
    (features.size() < always_shown ? features : more).emplace_back(histogram(column));
  }
  List crops;
  std::vector<Box> boxes;
  for (const auto& [kind, crop] : overlay.examples()) {
    const Point corner = boxes.emplace_back(crop->box).begin;
    crops.emplace_back(picture(crop->pixels.get(), overlay.draw_outlines(*crop),
                               fmt::format("{}, from x = {}, y = {}", kind, corner.x, corner.y)));
  }
  const Values values{
      {"picture", partial(picture_template)},
      {"histogram", partial(histogram_template)},
      {"title", title},
      {"facts", facts(record)},
      {"warnings", warnings(record)},
      {"classes", classes(record)},
      {"overview",
       picture(overlay.plain_overview(), overlay.draw_overview(boxes), "The whole slide")},
      {"crops", crops},
      {"has_dab", record.at("signature").contains("positive_fraction")},
      {"has_nuclei", summary.rows > 0},
      {"features", features},
      {"has_more", !more.empty()},
      {"more_features", more},
      {"settings", settings(record)},
      {"seconds", rounded(record.at("seconds"))},
      {"ranks", std::to_string(record.at("ranks").size())},
      {"megabytes", std::to_string(record.at("peak_memory_bytes").get<Index>() / 1'000'000)},
      {"skipped", record.at("tiles_skipped").dump()},
      {"tiles", record.at("tiles").dump()},
      {"codelets", slowest_codelets(record)}};
  return kainjow::mustache::mustache(page_template).render(values);
}

}  // namespace tilewave::detail
