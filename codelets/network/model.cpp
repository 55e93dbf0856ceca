#include "tilewave/codelets/network/model.hpp"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include "tilewave/graph/operation.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/safetensors.hpp"

namespace tilewave::detail {
namespace {

using Json = nlohmann::json;

constexpr const char* format_name = "tilewave-network-1";
constexpr std::size_t most_layers = 128;
constexpr Index most_channels = 1024;
constexpr Index widest_filter = 7;
constexpr Index coarsest_scale = 64;
constexpr Index farthest_reach = 256;

/// Reads the layers of one file in turn.
class LayerReader {
 public:
  explicit LayerReader(const Safetensors& file) : file_(file) {}

  std::vector<Layer> read() {
    const std::string& description = file_.metadata.at("layers");
    checksum_.process_bytes(description.data(), description.size());
    const Json entries = Json::parse(description);
    if (!entries.is_array() || entries.empty() || entries.size() > most_layers)
      throw Error(fmt::format("it must list from 1 to {} layers", most_layers));
    layers_.push_back({.name = "input"});
    for (const Json& entry : entries) layers_.push_back(read_layer(entry));
    const auto stated = file_.metadata.find("crc32");
    if (stated != file_.metadata.end() && stated->second != std::to_string(checksum_.checksum()))
      throw Error("its weights are damaged, as its checksum shows");
    return std::move(layers_);
  }

 private:
  void require(bool holds, std::string_view fault) const {
    // Quoted, so that no name can break the message's line.
    if (!holds) throw Error(fmt::format("its layer {} {}", Json(name_).dump(), fault));
  }

  int earlier(const Json& name) const {
    const auto found = std::find_if(layers_.begin(), layers_.end(),
                                    [&](const Layer& layer) { return name == layer.name; });
    require(found != layers_.end(), "reads one that does not come before it");
    return static_cast<int>(found - layers_.begin());
  }

  Index number(const Json& entry, const char* key, Index usual, Index highest) const {
    const double value = entry.value(key, static_cast<double>(usual));
    require(value >= 1 && value <= static_cast<double>(highest) && value == std::floor(value),
            fmt::format("must have a whole {} from 1 to {}", key, highest));
    return static_cast<Index>(value);
  }

  const Tensor& tensor(const std::string& part, const std::string& type, std::size_t axes) const {
    const auto found = file_.tensors.find(name_ + '.' + part);
    require(found != file_.tensors.end(), "has no " + part);
    const std::vector<Index>& shape = found->second.shape;
    require(found->second.type == type && shape.size() == axes,
            fmt::format("must have its {} as {}, with {} axes", part, type, axes));
    const auto [least, most] = std::minmax_element(shape.begin(), shape.end());
    require(*least >= 1 && *most <= most_channels,
            fmt::format("must have from 1 to {} filters and channels", most_channels));
    return found->second;
  }

  template <class T>
  std::vector<T> values(const Tensor& tensor, Index count) {
    require(tensor.bytes.size() == count * sizeof(T), "has a tensor of the wrong size");
    checksum_.process_bytes(tensor.bytes.data(), tensor.bytes.size());
    std::vector<T> all(count);
    std::memcpy(all.data(), tensor.bytes.data(), tensor.bytes.size());
    return all;
  }

  Layer read_layer(const Json& entry) {
    entry.at("name").get_to(name_);
    require(std::none_of(layers_.begin(), layers_.end(),
                         [&](const Layer& other) { return other.name == name_; }),
            "shares its name with another");
    Layer layer{.name = name_,
                .ceiling = static_cast<int>(number(entry, "ceiling", 127, 255)),
                .input = earlier(entry.at("input")),
                .stride = number(entry, "stride", 1, 2),
                .upsample = number(entry, "upsample", 1, 2)};
    if (entry.contains("add")) layer.added = earlier(entry.at("add"));

    const Tensor& weights = tensor("weight", "I8", 4);
    const Index filters = weights.shape[0];
    const Index inputs = weights.shape[3];
    layer.side = weights.shape[1];
    layer.channels = filters / (layer.upsample * layer.upsample);
    layer.scale = layers_[layer.input].scale * layer.stride / layer.upsample;
    if (layers_[0].channels == 0) layers_[0].channels = inputs;
    require(weights.shape[2] == layer.side && layer.side <= widest_filter &&
                (layer.side - layer.stride) % 2 == 0,
            fmt::format("must have square filters up to {} wide, odd for stride 1 and even for 2",
                        widest_filter));
    require(inputs == layers_[layer.input].channels, "does not suit the channels of its input");
    require(filters % (layer.upsample * layer.upsample) == 0, "cannot upsample so many filters");
    require(layer.scale >= 1 && layer.scale <= coarsest_scale,
            fmt::format("must have pixels of 1 to {} times the input's", coarsest_scale));
    require(!layer.added || (layers_[*layer.added].channels == layer.channels &&
                             layers_[*layer.added].scale == layer.scale),
            "adds an image of another shape");
    layer.weights = values<std::int8_t>(weights, filters * layer.side * layer.side * inputs);
    layer.multipliers = values<std::int32_t>(tensor("multiplier", "I32", 1), filters);
    layer.offsets = values<std::int32_t>(tensor("offset", "I32", 1), filters);
    for (Index filter = 0; filter < filters; ++filter) check_bounds(layer, filter);
    return layer;
  }

  /// AVX2 saturates the sum of two products, where VNNI and GPUs do not. None may come to that.
  void check_bounds(const Layer& layer, Index filter) const {
    const Index length = layer.row_length();
    const Index highest = layers_[layer.input].ceiling;
    Index total = 0;
    for (Index row = filter * layer.side; row < (filter + 1) * layer.side; ++row) {
      const std::int8_t* weights = &layer.weights[row * length];
      for (Index at = 0; at < length; ++at) total += std::abs(weights[at]);
      for (Index at = 0; at + 1 < length; at += 2) {
        require(highest * std::abs(weights[at] + weights[at + 1]) <= INT16_MAX,
                "has a pair of weights whose products could exceed 16 bits");
      }
    }
    const double largest = static_cast<double>(std::max<Index>(1, highest * total)) *
                               std::abs(static_cast<double>(layer.multipliers[filter])) +
                           std::abs(static_cast<double>(layer.offsets[filter]));
    require(largest <= INT32_MAX && highest * total <= INT32_MAX,
            "has sums that could exceed 32 bits");
  }

  const Safetensors& file_;
  boost::crc_32_type checksum_;
  std::vector<Layer> layers_;
  std::string name_;
};

void read_into(Model& model, const Safetensors& file) {
  const auto stated = [&](const char* key) {
    return file.metadata.contains(key) ? file.metadata.at(key) : "";
  };
  if (stated("format") != format_name || stated("layers").empty())
    throw Error(fmt::format("its metadata do not describe a network of format {}", format_name));
  model.layers = LayerReader(file).read();
  if (model.layers.back().scale != 1) throw Error("its result is smaller than its input");
  for (const Box& box : model.boxes_for(Box::of({1, 1}))) {
    if (box.empty()) throw Error("one of its layers is never used");
  }
  if (model.reach() > farthest_reach)
    throw Error(fmt::format("it looks farther than {} pixels", farthest_reach));
  model.info = {static_cast<int>(model.layers[0].channels),
                static_cast<int>(model.layers.back().channels), stated("outputs"),
                Argument(stated("mpp")).number()};
  if (const double mpp = model.info.mpp.value_or(0);
      !stated("mpp").empty() && !(mpp > 0 && std::isfinite(mpp))) {
    throw Error("its mpp is not a positive number");
  }
}

}  // namespace

Model::Model(const Resource& file) {
  constexpr const char* remedy = "give a model as 'tools/dev train' writes it";
  try {
    read_into(*this, Safetensors(file.bytes()));
  } catch (const Error& error) {
    fail_on(file.name(), error.what(), remedy);
  } catch (const Json::exception&) {
    fail_on(file.name(), "its list of layers is damaged", remedy);
  }
}

std::vector<Box> Model::boxes_for(const Box& result) const {
  std::vector<Box> boxes(layers.size());
  boxes.back() = result;
  for (std::size_t index = layers.size() - 1; index > 0; --index) {
    const Layer& layer = layers[index];
    Box& box = boxes[index];
    if (box.empty()) continue;
    Box read = box;
    for (const auto axis : {&Point::x, &Point::y}) {
      box.begin.*axis &= -layer.upsample;
      box.end.*axis = (box.end.*axis + layer.upsample - 1) & -layer.upsample;
      read.begin.*axis = layer.first_read(box.begin.*axis);
      read.end.*axis = layer.first_read(box.end.*axis - 1) + layer.side;
    }
    boxes[layer.input] = hull(boxes[layer.input], read);
    if (layer.added) boxes[*layer.added] = hull(boxes[*layer.added], box);
  }
  return boxes;
}

Index Model::reach() const {
  Index farthest = 0;
  for (Index x = 0; x < coarsest_scale; ++x) {
    const Box read = boxes_for(Box::at({x, 0}, {1, 1}))[0];
    farthest = std::max({farthest, x - read.begin.x, read.end.x - 1 - x});
  }
  return farthest;
}

}  // namespace tilewave::detail
