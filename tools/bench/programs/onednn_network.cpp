// A network of 8-bit layers in oneDNN, for network_peers.py to load.

#include <oneapi/dnnl/dnnl.hpp>

namespace {

using dnnl::memory;
using Type = memory::data_type;
using Layout = memory::format_tag;

struct Layer {
  int input;
  int added;  ///< Or -1.
  int filters;
  int side;
  int stride;
  int upsample;
  int ceiling;
  std::int8_t* weights;  ///< By filter, row, column and input channel.
  float* scales;
  float* biases;
};

class Network {
 public:
  Network(std::uint8_t* rgb, int height, int width)
      : images_{memory({{1, 3, height, width}, Type::u8, Layout::nhwc}, engine_, rgb)} {}

  void add(const Layer& layer) {
    if (layer.upsample == 1) return images_.push_back(convolved(layer, Type::u8, layer.added));
    // What is added to another image may be negative.
    const memory larger = spread_out(convolved(layer, layer.added >= 0 ? Type::s8 : Type::u8, -1));
    images_.push_back(layer.added >= 0 ? summed(larger, layer) : larger);
  }

  void* run() {
    for (const auto& [primitive, arguments] : steps_) primitive.execute(stream_, arguments);
    stream_.wait();
    return images_.back().get_data_handle();
  }

 private:
  using Arguments = std::unordered_map<int, memory>;

  static dnnl::primitive_attr clipping(dnnl::post_ops after, float lowest, const Layer& layer) {
    after.append_eltwise(1, dnnl::algorithm::eltwise_clip, lowest,
                         static_cast<float>(layer.ceiling));
    dnnl::primitive_attr attributes;
    attributes.set_post_ops(after);
    return attributes;
  }

  memory convolved(const Layer& layer, Type type, int added) {
    const memory input = images_.at(layer.input);
    const memory::dims before = input.get_desc().dims();
    const memory::dims filters{layer.filters, before[1], layer.side, layer.side};
    const memory biases({{layer.filters}, Type::f32, Layout::x}, engine_, layer.biases);
    memory result({{1, layer.filters, before[2] / layer.stride, before[3] / layer.stride},
                   type,
                   Layout::nhwc},
                  engine_);
    Arguments arguments{{DNNL_ARG_SRC, input}, {DNNL_ARG_BIAS, biases}, {DNNL_ARG_DST, result}};
    dnnl::post_ops after;
    if (added >= 0) {
      after.append_binary(dnnl::algorithm::binary_add, result.get_desc());
      arguments[DNNL_ARG_ATTR_MULTIPLE_POST_OP(0) | DNNL_ARG_SRC_1] = images_.at(added);
    }
    dnnl::primitive_attr attributes = clipping(after, INT8_MIN, layer);
    attributes.set_output_scales(2, {layer.scales, layer.scales + layer.filters});
    const int pad = (layer.side - layer.stride) / 2;
    const dnnl::convolution_forward::primitive_desc chosen({dnnl::prop_kind::forward_inference,
                                                            dnnl::algorithm::convolution_direct,
                                                            input.get_desc(),
                                                            {filters, Type::s8, Layout::any},
                                                            biases.get_desc(),
                                                            result.get_desc(),
                                                            {layer.stride, layer.stride},
                                                            {pad, pad},
                                                            {pad, pad}},
                                                           attributes, engine_);
    memory given({filters, Type::s8, Layout::ohwi}, engine_, layer.weights);
    memory& packed = arguments[DNNL_ARG_WEIGHTS] = memory(chosen.weights_desc(), engine_);
    dnnl::reorder(given, packed).execute(stream_, given, packed);
    steps_.emplace_back(dnnl::convolution_forward(chosen), arguments);
    return result;
  }

  /// Each pixel's channels become two rows of two pixels.
  memory spread_out(const memory& image) {
    const memory::dims size = image.get_desc().dims();
    const Type type = image.get_desc().data_type();
    memory result({{1, size[1] / 4, 2 * size[2], 2 * size[3]}, type, Layout::nhwc}, engine_);
    const memory::dims pairs{size[2], 2, size[3], size[1] / 2};
    const memory from({pairs, type, Layout::acbd}, engine_, image.get_data_handle());
    const memory to({pairs, type, Layout::abcd}, engine_, result.get_data_handle());
    steps_.emplace_back(dnnl::reorder(from, to),
                        Arguments{{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
    return result;
  }

  memory summed(const memory& image, const Layer& layer) {
    const memory& other = images_.at(layer.added);
    memory result(other.get_desc(), engine_);
    const dnnl::binary::primitive_desc chosen(
        {dnnl::algorithm::binary_add, other.get_desc(), image.get_desc(), result.get_desc()},
        clipping({}, 0, layer), engine_);
    steps_.emplace_back(
        dnnl::binary(chosen),
        Arguments{{DNNL_ARG_SRC_0, other}, {DNNL_ARG_SRC_1, image}, {DNNL_ARG_DST, result}});
    return result;
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  std::vector<memory> images_;
  std::vector<std::pair<dnnl::primitive, Arguments>> steps_;
};

}  // namespace

extern "C" {

void* new_network(std::uint8_t* rgb, int height, int width) {
  return new Network(rgb, height, width);
}
void add_layer(void* network, const void* layer) {
  static_cast<Network*>(network)->add(*static_cast<const Layer*>(layer));
}
void* run_network(void* network) { return static_cast<Network*>(network)->run(); }

}  // extern "C"
