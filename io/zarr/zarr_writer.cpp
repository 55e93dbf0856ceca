#include "tilewave/io/zarr/zarr_writer.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "tilewave/io/picture.hpp"
#include "tilewave/io/zarr/codecs.hpp"
#include "tilewave/io/zarr/metadata.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// How viewers are to show each channel.
Json describe_channels(const ImageInfo& image) {
  constexpr std::array colours{"FF0000", "00FF00", "0000FF", "FF00FF", "00FFFF", "FFFF00"};
  const SampleType type = image.format.type;
  const double highest = type == SampleType::float32 ? 1 : highest_value(type);
  Json channels = Json::array();
  for (int channel = 0; channel < image.format.channels; ++channel) {
    channels.push_back(
        {{"color", image.format.channels == 1 ? "FFFFFF" : colours.at(channel % colours.size())},
         {"active", channel < 3},
         {"window", {{"min", 0}, {"max", highest}, {"start", 0}, {"end", highest}}}});
    if (!image.channel_names.empty()) channels.back()["label"] = image.channel_names[channel];
  }
  return {{"channels", channels}};
}

}  // namespace

ZarrWriter::ZarrWriter(const ImageInfo& image, ZarrVersion version)
    : image_(image.with_format(stored_format(image.format))),
      is_zarr_3_(version == ZarrVersion::v0_5),
      holds_classes_(detail::holds_classes(image.format)),
      chunk_(image.size.depth > 1 ? Size{128, 128, std::min<Index>(32, image.size.depth)}
                                  : Size{512, 512, 1}),
      sizes_{image.size} {
  for (Size last = image.size; std::max(last.width, last.height) > chunk_.width;)
    sizes_.push_back(last = {divide_up(last.width, 2), divide_up(last.height, 2), last.depth});
}

template <class T>
std::vector<T> ZarrWriter::per_axis(T channel, T z, T y, T x) const {
  std::vector<T> all;
  if (image_.format.channels > 1) all.push_back(channel);
  if (image_.size.depth > 1) all.push_back(z);
  all.insert(all.end(), {y, x});
  return all;
}

std::string ZarrWriter::describe_image() const {
  const auto in_space = [](const char* name, bool is_known) {
    Json axis{{"name", name}, {"type", "space"}};
    if (is_known) axis["unit"] = "micrometer";
    return axis;
  };
  const Json first = image_.time_step ? Json{{"name", "t"}, {"type", "time"}}
                                      : Json{{"name", "c"}, {"type", "channel"}};
  const PerAxis pixel = image_.mpp.value_or(image_.scale);
  Json datasets = Json::array();
  for (int level = 0; level < levels(); ++level) {
    // Coordinates are those of the pixels' centres. Classes keep every other pixel.
    const double factor = std::ldexp(1, level);
    const double middle = holds_classes_ ? 0.5 : factor / 2;
    const auto centre = [&](double origin, double scale, double size) {
      return (origin + middle * scale - 0.5) * size / scale;
    };
    const auto scale =
        per_axis(1.0, image_.slice_spacing.value_or(1), factor * pixel.y, factor * pixel.x);
    const auto shift = per_axis(0.0, 0.0, centre(image_.origin.y, image_.scale.y, pixel.y),
                                centre(image_.origin.x, image_.scale.x, pixel.x));
    datasets.push_back({{"path", std::to_string(level)},
                        {"coordinateTransformations",
                         {{{"type", "scale"}, {"scale", scale}},
                          {{"type", "translation"}, {"translation", shift}}}}});
  }
  Json multiscale{{"name", "image"},
                  {"axes", per_axis(first, in_space("z", image_.slice_spacing.has_value()),
                                    in_space("y", image_.mpp.has_value()),
                                    in_space("x", image_.mpp.has_value()))},
                  {"datasets", datasets},
                  {"type", holds_classes_ ? "nearest" : "mean"}};
  const Json version = is_zarr_3_ ? Json::object() : Json{{"version", "0.4"}};
  multiscale.update(version);
  Json attributes{{"multiscales", Json::array({multiscale})}};
  if (image_.format == PixelFormat{SampleType::int32, 1}) {
    attributes["image-label"] = version;
  } else if (!image_.time_step) {
    attributes["omero"] = describe_channels(image_);
  }
  if (!is_zarr_3_) return text_of(attributes);
  attributes["version"] = "0.5";
  return text_of(
      {{"zarr_format", 3}, {"node_type", "group"}, {"attributes", {{"ome", attributes}}}});
}

std::string ZarrWriter::describe_level(int level) const {
  const Size size = sizes_[level];
  const auto shape = per_axis<Index>(image_.format.channels, size.depth, size.height, size.width);
  const auto chunk = per_axis<Index>(1, chunk_.depth, chunk_.height, chunk_.width);
  const std::string type = to_string(image_.format.type);
  const Index bytes = image_.format.sample_bits() / 8;
  Json blosc{{"cname", blosc_compressor}, {"clevel", blosc_level}, {"blocksize", 0}};
  if (!is_zarr_3_) {
    blosc.update({{"id", "blosc"}, {"shuffle", 1}});
    return text_of({{"zarr_format", 2},
                    {"shape", shape},
                    {"chunks", chunk},
                    {"dtype", fmt::format("{}{}{}", bytes == 1 ? '|' : '<', type[0], bytes)},
                    {"compressor", blosc},
                    {"fill_value", 0},
                    {"order", "C"},
                    {"filters", nullptr},
                    {"dimension_separator", "/"}});
  }
  blosc.update({{"shuffle", "shuffle"}, {"typesize", bytes}});
  const auto named = [](const char* name, const Json& settings) {
    return Json{{"name", name}, {"configuration", settings}};
  };
  return text_of(
      {{"zarr_format", 3},
       {"node_type", "array"},
       {"shape", shape},
       {"data_type", type},
       {"chunk_grid", named("regular", {{"chunk_shape", chunk}})},
       {"chunk_key_encoding", named("default", {{"separator", "/"}})},
       {"fill_value", 0},
       {"codecs", {named("bytes", {{"endian", "little"}}), named("blosc", blosc)}},
       {"dimension_names", per_axis<std::string>(image_.time_step ? "t" : "c", "z", "y", "x")}});
}

void ZarrWriter::write_metadata(const Save& save) const {
  const auto save_text = [&](const fs::path& path, const std::string& text) {
    save(path, std::as_bytes(std::span(text)));
  };
  if (!is_zarr_3_) save_text(".zgroup", text_of({{"zarr_format", 2}}));
  save_text(is_zarr_3_ ? "zarr.json" : ".zattrs", describe_image());
  for (int level = 0; level < levels(); ++level)
    save_text(fs::path(std::to_string(level)) / (is_zarr_3_ ? "zarr.json" : ".zarray"),
              describe_level(level));
}

void ZarrWriter::write_chunk(int level, const ConstView& pixels, Scratch& scratch,
                             const Save& save) const {
  const Point cell = chunks(level).cell(chunks(level).tile_at(pixels.box.begin));
  const Index channels = pixels.format.channels;
  const Index width = pixels.width();
  visit_sample_type(pixels.format.type, [&]<class T>(T) {
    const Scratch::Scope scope(scratch);
    const std::span<T> samples = scratch.filled<T>(chunk_.pixels(), 0);
    const ConstBytes bytes = std::as_bytes(samples);
    for (Index channel = 0; channel < channels; ++channel) {
      for_each_row(pixels, [&](Index y, Index z) {
        const T* from = pixels.row<T>(y, z) + channel;
        T* to = &samples[(z * chunk_.height + y) * chunk_.width];
        for (Index x = 0; x < width; ++x) to[x] = from[x * channels];
      });
      if (std::all_of(bytes.begin(), bytes.end(),
                      [](std::byte byte) { return byte == std::byte{0}; }))
        continue;
      save(fmt::format("{}/{}{}", level, is_zarr_3_ ? "c/" : "",
                       fmt::join(per_axis(channel, cell.z, cell.y, cell.x), "/")),
           encode_by_blosc(bytes, sizeof(T)));
    }
  });
}

bool ZarrWriter::may_replace(const fs::path& directory) {
  const auto is_own = [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    if (!entry.is_directory()) return name == ".zattrs" || name == ".zgroup" || name == "zarr.json";
    const auto level = read_zarr_json(entry.path() / "zarr.json");
    return exists(entry.path() / ".zarray") || level.contains("shape");
  };
  return std::all_of(fs::directory_iterator(directory), {}, is_own);
}

}  // namespace tilewave::detail
