#include "tilewave/io/tiff/metadata.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <utility>

#include "tilewave/io/pixel_size.hpp"
#include "tilewave/io/text/text.hpp"

namespace tilewave::detail {
namespace {

double number_after(const std::string& description, const std::string& key) {
  const std::size_t at = description.find(key);
  return at == std::string::npos ? 0 : parse_number(description.substr(at + key.size(), 32));
}

/// The value on ImageJ's line "key=value", or "".
std::string imagej_value(const TiffPage& page, const std::string& key) {
  const std::size_t line = page.description.find('\n' + key + '=');
  if (dialect_of(page) != TiffDialect::imagej || line == std::string::npos) return "";
  const std::size_t begin = line + key.size() + 2;
  return std::string(
      trimmed(page.description.substr(begin, page.description.find('\n', begin) - begin)));
}

/// An axis has a unit of its own only if that is another.
double imagej_unit(const TiffPage& page, const std::string& axis) {
  const std::string own = imagej_value(page, axis + "unit");
  return micrometres_in(own.empty() ? imagej_value(page, "unit") : own);
}

PerAxis imagej_mpp(const TiffPage& page) {
  return {imagej_unit(page, "x") / page.pixels_per_unit.x,
          imagej_unit(page, "y") / page.pixels_per_unit.y};
}

TiffStack imagej_stack(const TiffPage& first, Index pages_alike) {
  const auto number = [&](const char* key) { return parse_number(imagej_value(first, key)); };
  TiffStack stack{.channels = as_count(number("channels") / first.samples)};
  const Index times = as_count(number("frames"));
  const double images = std::max(number("images"), static_cast<double>(pages_alike));
  stack.slices = as_count(images / static_cast<double>(stack.channels * times));
  // ImageJ leaves out a spacing of 1.
  const bool is_one = imagej_value(first, "spacing").empty() && stack.slices > 1;
  // Its pixels are a screen's or a printer's, unless it was calibrated.
  const bool is_calibrated = !imagej_value(first, "unit").starts_with("inch");
  stack.complete(
      times, is_calibrated ? imagej_mpp(first) : PerAxis{},
      is_calibrated ? imagej_unit(first, "z") * (is_one ? 1 : std::abs(number("spacing"))) : 0);
  return stack;
}

TiffStack noted_stack(const TiffPage& first, Index pages_alike) {
  const auto [shape, axes] = noted_array(first);
  TiffStack stack;
  Index times = 1;
  for (Index axis = 0; axis < std::ssize(shape) - (first.samples > 1 ? 3 : 2); ++axis) {
    if (axis < std::ssize(axes) && axes[axis] == 'C') {
      stack.channels = shape[axis];
      stack.channels_first = stack.slices > 1;
    } else if (shape[axis] > 1) {
      times = as_count(static_cast<double>(times * std::exchange(stack.slices, shape[axis])));
    }
  }
  if (stack.pages() * times != pages_alike) return {.slices = pages_alike};
  stack.complete(times, {}, 0);
  return stack;
}

}  // namespace

TiffDialect dialect_of(const TiffPage& first) {
  const auto mentions = [&](const char* text) {
    return first.description.find(text) != std::string::npos;
  };
  if (first.description.starts_with("Aperio")) return TiffDialect::aperio;
  if (mentions("openmicroscopy.org/Schemas/OME")) return TiffDialect::ome;
  if (first.description.starts_with("ImageJ") || first.description.starts_with("SCIFIO="))
    return TiffDialect::imagej;
  return mentions("<PerkinElmer-QPI-ImageDescription") ? TiffDialect::qptiff : TiffDialect::plain;
}

double parse_number(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  double value = 0;
  const std::size_t start = std::min(text.find_first_not_of(" ="), text.size());
  std::from_chars(text.data() + start, text.data() + text.size(), value);
  return value;
}

double micrometres_in(std::string_view unit) {
  // ImageJ escapes its µ, or leaves it in Latin-1.
  static const std::map<std::string_view, double> units{
      {"µm", 1},           {"μm", 1},          {"um", 1},           {"\\u00B5m", 1},
      {"\\u00b5m", 1},     {"\\u03BCm", 1},    {"\xb5m", 1},        {"micron", 1},
      {"microns", 1},      {"micrometer", 1},  {"micrometre", 1},   {"pm", 1e-6},
      {"Å", 1e-4},         {"nm", 1e-3},       {"mm", 1e3},         {"cm", 1e4},
      {"m", 1e6},          {"meter", 1e6},     {"in", 25400},       {"inch", 25400},
      {"nanometer", 1e-3}, {"angstrom", 1e-4}, {"millimeter", 1e3}, {"centimeter", 1e4}};
  const auto found = units.find(unit);
  return found != units.end() ? found->second : 0;
}

std::optional<PerAxis> mpp_of(const TiffPage& first) {
  if (imagej_unit(first, "x") > 0) return plausible_mpp(imagej_mpp(first));
  const bool is_aperio = dialect_of(first) == TiffDialect::aperio;
  const double mpp = is_aperio ? number_after(first.description, "|MPP") : 0;
  if (const auto described = plausible_mpp({mpp, mpp})) return described;
  const double unit = first.unit_micrometres;
  return plausible_mpp({unit / first.pixels_per_unit.x, unit / first.pixels_per_unit.y},
                       is_aperio ? number_after(first.description, "|AppMag") : 0);
}

void TiffStack::complete(Index times, PerAxis stated_mpp, double spacing) {
  if (stated_mpp.x > 0 && stated_mpp.y > 0 && std::isfinite(stated_mpp.x * stated_mpp.y))
    mpp = stated_mpp;
  if (spacing > 0 && std::isfinite(spacing) && times == 1) slice_spacing = spacing;
  is_volume_in_time = slices > 1 && times > 1;
  slices *= times;
}

TiffStack stack_of(const TiffPage& first, Index pages_alike) {
  const TiffDialect dialect = dialect_of(first);
  if (dialect == TiffDialect::imagej) return imagej_stack(first, pages_alike);
  if (dialect == TiffDialect::qptiff) return {.channels = pages_alike};
  return noted_stack(first, pages_alike);
}

NotedArray noted_array(const TiffPage& first) {
  auto noted = nlohmann::json::parse(first.description, nullptr, false);
  if (!noted.is_object() || !noted["shape"].is_array()) return {};
  NotedArray array{.axes = noted["axes"].is_string() ? noted["axes"] : ""};
  for (const auto& length : noted["shape"])
    array.shape.push_back(length.is_number() ? as_count(length) : 1);
  return array;
}

bool names_an_extra(std::string_view name) {
  static const std::regex extra(
      R"((^|\n| - )(slide )?(label|macro|macro mask|thumbnail|overview|preview)([ _]?image)?( \d+x\d+)?$)");
  constexpr std::size_t longest = 100;
  const std::string_view text = trimmed(name);
  return std::regex_search(lower_case(text.substr(text.size() - std::min(text.size(), longest))),
                           extra);
}

std::string describe_as_aperio(const ImageInfo& level, Index tile, int quality) {
  // Aperio has one size for both axes. The resolution's own fields have the two.
  const bool is_square = level.mpp && std::abs(level.mpp->x / level.mpp->y - 1) < 1e-3;
  return fmt::format(
      "Aperio Image format, written by Tilewave\r\n{0}x{1} ({2}x{2}) JPEG/RGB Q={3}{4}",
      level.size.width, level.size.height, tile, quality,
      is_square ? fmt::format("|MPP = {}", level.mpp->x) : "");
}

}  // namespace tilewave::detail
