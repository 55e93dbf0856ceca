#include "tilewave/io/zarr/multiscale.hpp"

#include <fmt/core.h>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/limits.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/io/tiff/metadata.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// Before version 0.4 an axis was only a name, and before 0.3 there were always these five.
Json axes_of(const Json& multiscale) {
  Json axes = multiscale.value("axes", Json{"t", "c", "z", "y", "x"});
  for (Json& axis : axes) {
    if (axis.is_string()) axis = {{"name", axis}};
  }
  return axes;
}

double scale_in(const Json& owner, std::size_t axis) {
  double scale = 1;
  for (const Json& step : owner.value("coordinateTransformations", Json())) {
    if (step.at("type") == "scale") scale *= step.at("scale").at(axis).get<double>();
  }
  return scale;
}

/// 0 if it is not stated.
double micrometres_along(const Json& multiscale, std::size_t axis) {
  const Json unit = axes_of(multiscale).at(axis).value("unit", Json());
  return (unit.is_string() ? micrometres_in(unit.get<std::string>()) : 0) *
         scale_in(multiscale.at("datasets").at(0), axis) * scale_in(multiscale, axis);
}

std::vector<std::string> channel_names_in(const Json& attributes, int channels) {
  std::vector<std::string> names;
  bool has_any = false;
  for (const Json& channel : attributes.value("/omero/channels"_json_pointer, Json())) {
    const Json label = channel.value("label", Json());
    const bool is_named = label.is_string() && !label.get<std::string>().empty();
    names.push_back(is_named ? label.get<std::string>() : std::to_string(names.size()));
    has_any = has_any || is_named;
  }
  return has_any && std::ssize(names) == channels ? names : std::vector<std::string>();
}

std::vector<ZarrArray> levels_of(const fs::path& group, const Json& multiscale) {
  const auto refuse = [&](const std::string& cause) { fail_on(group, cause, convert_zarr); };
  std::vector<ZarrArray> levels;
  if (multiscale.at("datasets").empty() || multiscale.at("datasets").size() > 64)
    refuse("it has no levels, or over 64");
  for (const Json& dataset : multiscale.at("datasets")) {
    const fs::path path = fs::path(dataset.at("path").get<std::string>()).lexically_normal();
    if (path.empty() || path.is_absolute() || *path.begin() == "..")
      refuse("a level lies outside of it");
    if (levels.emplace_back(group / path).shape().size() != axes_of(multiscale).size())
      refuse("a level has another number of axes than its metadata");
  }
  return levels;
}

}  // namespace

Multiscale::Multiscale(const fs::path& group) {
  const Json attributes = ome_attributes_of(group);
  const Json& multiscale = attributes.at("multiscales").at(0);
  const auto refuse = [&](const std::string& cause) { fail_on(group, cause, convert_zarr); };
  if (multiscale.contains("coordinateSystems")) refuse("it is of a later version than 0.5");
  const Json axes = axes_of(multiscale);
  levels = levels_of(group, multiscale);

  const ZarrArray::Shape& shape = levels[0].shape();
  bool is_series = false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::string name = lower_case(axes.at(axis).at("name").get<std::string>());
    auto& role = role_of(name);
    if (&role == &channel && shape[axis] == 1) continue;
    if (role)
      fail_on(group, "it has several channels and several times, or another axis",
              "export one time point");
    if (&role == &channel && axes.at(axis).value("type", Json()) == "space")
      refuse("it has the axis " + name + ", not x, y or z");
    role = axis;
    is_series = is_series || name == "t" || axes.at(axis).value("type", Json()) == "time";
  }
  if (!x || !y) refuse("it has no axes x and y");
  check_dimensions(group, size_of(shape), static_cast<double>(along(channel, shape, 1)));
  full = {size_of(shape), {levels[0].type(), static_cast<int>(along(channel, shape, 1))}};
  const PerAxis stated{micrometres_along(multiscale, *x), micrometres_along(multiscale, *y)};
  if (std::min(stated.x, stated.y) > 0 && std::isfinite(stated.x * stated.y)) full.mpp = stated;
  if (const double apart = z ? micrometres_along(multiscale, *z) : 0;
      apart > 0 && full.size.depth > 1)
    full.slice_spacing = apart;
  if (is_series) full.time_step = 0;
  full.channel_names = channel_names_in(attributes, full.format.channels);
  keep_alike_levels(group);
}

std::optional<std::size_t>& Multiscale::role_of(const std::string& axis) {
  return axis == "x" ? x : axis == "y" ? y : axis == "z" ? z : channel;
}

void Multiscale::keep_alike_levels(const fs::path& group) {
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const ZarrArray& own = levels[level];
    const bool is_smaller =
        Box::of(size_of(levels[level - 1].shape())).contains(Box::of(size_of(own.shape())));
    if (is_smaller && own.type() == full.format.type &&
        along(channel, own.shape(), 1) == full.format.channels)
      continue;
    if (!is_smaller) fail_on(group, "its levels are not in order of size", convert_zarr);
    levels.erase(levels.begin() + static_cast<Index>(level), levels.end());
  }
}

ZarrArray::Shape Multiscale::place_of(Point point, Index of_channel) const {
  ZarrArray::Shape place(levels[0].shape().size());
  for (const auto& [axis, value] :
       {std::pair{x, point.x}, {y, point.y}, {z, point.z}, {channel, of_channel}}) {
    if (axis) place[*axis] = value;
  }
  return place;
}

}  // namespace tilewave::detail
