#include "tilewave/workflows/nuclei/page.hpp"

#include <fmt/core.h>

#include "tilewave/io/picture.hpp"

namespace tilewave::detail {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; }
body { max-width: 1240px; margin: 2em auto; padding: 0 1em; }
h1, td { overflow-wrap: anywhere; }
h2 { border-bottom: 1px solid #ddd; margin-top: 1.6em; }
.row { display: flex; flex-wrap: wrap; gap: 18px 24px; align-items: flex-start; }
figure { margin: 0; max-width: 100%; }
figcaption, small { color: #555; font-size: 13px; }
img { display: block; max-width: 100%; border: 1px solid #ddd; }
.fact b { display: block; font-size: 26px; }
.feature { width: 220px; overflow-wrap: anywhere; }
svg text { font-size: 11px; fill: #555; }
th { text-align: left; font-weight: normal; color: #555; padding-right: 1.5em; vertical-align: top; }
summary { cursor: pointer; margin: 1em 0; }
</style>
)";

std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    const bool is_special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    if (is_special) {
      result += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return result;
}

std::string base64(std::span<const std::byte> bytes) {
  constexpr std::string_view letters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - first);
    unsigned group = 0;
    for (std::size_t at = 0; at < count; ++at)
      group |= std::to_integer<unsigned>(bytes[first + at]) << (16 - 8 * at);
    for (std::size_t at = 0; at < 4; ++at)
      text += at <= count ? letters[group >> (18 - 6 * at) & 63] : '=';
  }
  return text;
}

std::string rounded(double value) {
  if (!std::isfinite(value)) return "none";
  return std::abs(value) >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string figure(const Raster& picture, const std::string& caption) {
  return fmt::format(
      R"(<figure><img alt="{0}" src="data:image/jpeg;base64,{1}"><figcaption>{0}</figcaption></figure>)",
      caption, base64(encode_picture("picture.jpg", picture.view())));
}

std::string facts(const Json& signature) {
  const auto fact = [](const std::string& value, const char* name) {
    return fmt::format(R"(<div class="fact"><b>{}</b>{}</div>)", value, name);
  };
  std::string html = fact(signature.at("nuclei").dump(), "nuclei") +
                     fact(rounded(signature.at("tissue_area_mm2")), "mm² of tissue") +
                     fact(rounded(signature.at("nuclei_per_mm2")), "nuclei per mm²");
  if (signature.contains("positive_fraction"))
    html +=
        fact(rounded(100 * signature.at("positive_fraction").get<double>()), "% positive for DAB");
  return R"(<div class="row">)" + html + "</div>\n";
}

std::string damage(const Json& bad_tiles) {
  if (bad_tiles.empty()) return "";
  return fmt::format(
      "<p><b>{} bad tile(s) of the file were taken as glass.</b> report.json lists them.</p>\n",
      bad_tiles.size());
}

std::string warnings(const Json& texts) {
  std::string html;
  for (const Json& text : texts) html += "<p><b>" + escaped(text) + "</b></p>\n";
  return html;
}

std::string pictures(const Overlay& overlay) {
  std::string html = "<h2>Overview</h2>\n" +
                     figure(overlay.draw_overview(overlay.crop_count()),
                            "Blue outlines the tissue. Yellow grows with the density of nuclei. "
                            "Black marks the crops.") +
                     "<h2>Crops</h2>\n<div class=\"row\">";
  for (std::size_t index = 0; index < overlay.crop_count(); ++index) {
    const Point corner = overlay.crop_box(index).begin;
    html += figure(overlay.draw_crop(index),
                   fmt::format("Outlines from x = {}, y = {}", corner.x, corner.y));
  }
  return html + "</div>\n";
}

/// Leaves out half a percent at either end, where a few odd values would squeeze the rest.
std::string bars(const ColumnSummary& column) {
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
  return fmt::format(
      R"(<svg width="220" height="88" role="img" aria-label="Histogram"><path fill="#6a4c9c" d="{}"/>)"
      R"(<text y="85">{}</text><text x="220" y="85" text-anchor="end">{}</text></svg>)",
      path, value_at(first), value_at(first + bins_per_bar * std::ssize(heights)));
}

std::string histograms(const TableSummary& summary) {
  if (summary.rows == 0) return "<p>There are no nuclei.</p>\n";
  constexpr int always_shown = 15;
  int count = 0;
  std::string html = R"(<div class="row">)";
  for (const ColumnSummary& column : summary.columns) {
    if (is_position(column.name) || column.count == 0) continue;
    if (count++ == always_shown)
      html += R"(</div><details><summary>All other features</summary><div class="row">)";
    html += fmt::format(
        R"(<figure class="feature">{}{}<figcaption>median {} ({} to {})</figcaption></figure>)"
        "\n",
        escaped(column.name), bars(column), rounded(column.median), rounded(column.lower_quartile),
        rounded(column.upper_quartile));
  }
  return html + (count > always_shown ? "</div></details>" : "</div>") +
         "<p><small>In brackets are the quartiles. Bars leave out half a percent at either "
         "end.</small></p>\n";
}

std::string table_row(const std::string& name, const std::string& value) {
  return fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", escaped(name), escaped(value));
}

/// The page gets mailed around, and directories are often named after patients.
std::string name_of_file(const Json& record, const std::string& role) {
  return std::filesystem::path(record.at("input").at(role).get<std::string>()).filename();
}

std::string settings(const Json& record) {
  const auto size_of = [](const Json& image) {
    return fmt::format("{} × {} pixels of {} µm", image.at("width").dump(),
                       image.at("height").dump(), rounded(image.at("mpp")));
  };
  std::string rows = table_row("input", name_of_file(record, "path")) +
                     table_row("size", size_of(record.at("input"))) +
                     table_row("working resolution", size_of(record.at("working_resolution"))) +
                     table_row("measured as", record.at("stains")) +
                     table_row("Tilewave", record.at("tilewave_version"));
  for (const auto& [name, value] : record.at("parameters").items()) {
    const Json shown = name == "roi" || name == "target" ? Json(name_of_file(record, name)) : value;
    rows += table_row(name, shown.is_string() ? shown.get<std::string>() : shown.dump());
  }
  return "<table>\n" + rows + "</table>\n";
}

std::string timing(const Json& record) {
  std::vector<std::pair<double, std::string>> codelets;
  for (const Json& codelet : record.at("operations"))
    codelets.emplace_back(codelet.at("seconds"), codelet.at("name"));
  std::sort(codelets.rbegin(), codelets.rend());
  codelets.resize(std::min<std::size_t>(codelets.size(), 6));
  std::string rows;
  for (const auto& [seconds, name] : codelets)
    rows += table_row(rounded(seconds) + "\u00a0s", name);
  return fmt::format(
      "<p>{} s on {} rank(s), in {} MB of memory. {} of {} tiles were skipped. The workers spent "
      "most on:</p>\n<table>\n{}</table>\n",
      rounded(record.at("seconds")), record.at("ranks").size(),
      record.at("peak_memory_bytes").get<Index>() / 1'000'000, record.at("tiles_skipped").dump(),
      record.at("tiles").dump(), rows);
}

}  // namespace

std::string report_page(const Json& record, const TableSummary& summary, const Overlay& overlay) {
  std::string title = name_of_file(record, "path");
  if (record.at("input").contains("scene"))
    title += ", scene " + record.at("input").at("scene").dump();
  return head + fmt::format("<title>{0}</title>\n<h1>{0}</h1>\n", escaped(title)) +
         facts(record.at("signature")) + damage(record.at("bad_tiles")) +
         warnings(record.at("warnings")) + pictures(overlay) + "<h2>Features</h2>\n" +
         histograms(summary) + "<h2>Parameters</h2>\n" + settings(record) + "<h2>Timing</h2>\n" +
         timing(record) + "</html>\n";
}

}  // namespace tilewave::detail
