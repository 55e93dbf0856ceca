#include <numeric>

#include "support/cases.hpp"

namespace tilewave::test {
namespace {

struct RandomLayer {
  int input;
  int channels;
  int side = 3;
  int stride = 1;
  int upsample = 1;
  int added = -1;
  int ceiling = 127;
  int inputs = 0;
  std::vector<std::int8_t> weights;
  std::vector<std::int32_t> multipliers;
  std::vector<std::int32_t> offsets;

  int filters() const { return channels * upsample * upsample; }
};

/// A small U-Net. Weights that are large, and all of one sign, would overflow careless sums.
std::vector<RandomLayer> random_network(Case& trial, int channels) {
  const int outer = trial.one_of({3, 8, 16, 21});
  const int inner = trial.one_of({5, 16, 36});
  std::vector<RandomLayer> layers{{-1, channels, 0, 1, 1, -1, 255},
                                  {0, outer, trial.one_of({1, 3, 5})},
                                  {1, inner, trial.one_of({2, 4}), 2},
                                  {2, inner, 3, 1, 1, 2},
                                  {3, inner, 2, 2, 1, -1, 255},
                                  {4, inner, 1, 1, 2, 3},
                                  {5, outer, trial.one_of({1, 3}), 1, 2, 1},
                                  {6, trial.one_of({1, 4}), 1, 1, 1, -1, 255}};
  for (RandomLayer& layer : std::span(layers).subspan(1)) {
    const int highest = layers[layer.input].ceiling;
    const int limit = highest > 127 ? 64 : trial.one_of({9, 127});
    layer.inputs = layers[layer.input].channels;
    const Index length = Index{layer.side} * layer.side * layer.inputs;
    // Of all filters alike, some stretches are pruned, or all.
    const Index period = trial.one_of({1, 16, 16, 24, 1000, 1000, 1000});
    const Index zeros = period < 1000 && layer.input > 0 ? 9 : 0;
    for (int filter = 0; filter < layer.filters(); ++filter) {
      const int sign = trial.one_of({0, 0, -1, 1});
      for (Index at = 0; at < length; ++at) {
        const Index weight = sign != 0 ? Index{sign} * limit : trial.between(-limit, limit);
        layer.weights.push_back(static_cast<std::int8_t>(at % period < zeros ? 0 : weight));
      }
      // So that the results lie between 0 and the ceiling, and not at either.
      const double spread = limit * highest / 256.0 * (sign != 0 ? length : std::sqrt(length));
      const auto multiplier = static_cast<int>(40'000 / spread) + 1;
      const int total = std::accumulate(layer.weights.end() - length, layer.weights.end(), 0);
      layer.multipliers.push_back(multiplier);
      layer.offsets.push_back((trial.one_of({30, 60}) << 16) - multiplier * total * (highest / 2));
    }
  }
  return layers;
}

Resource file_of(const std::vector<RandomLayer>& layers) {
  using std::to_string;
  const auto name_of = [](int index) { return index == 0 ? "input" : 'l' + to_string(index); };
  std::string listing;
  std::string tensors;
  std::string data;
  const auto add = [&](const std::string& name, const auto& values, const std::string& shape) {
    const std::size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes());
    tensors += ",\"" + name + R"(":{"dtype":"I)" + to_string(8 * sizeof values[0]) +
               R"(","shape":[)" + shape + R"(],"data_offsets":[)" + to_string(begin) + ',' +
               to_string(data.size()) + "]}";
  };
  for (int index = 1; index < std::ssize(layers); ++index) {
    const RandomLayer& layer = layers[index];
    const std::string name = name_of(index);
    listing += index == 1 ? "[{" : ",{";
    listing += R"(\"name\":\")" + name + R"(\",\"input\":\")" + name_of(layer.input);
    if (layer.added >= 0) listing += R"(\",\"add\":\")" + name_of(layer.added);
    listing += R"(\",\"stride\":)" + to_string(layer.stride) + R"(,\"upsample\":)" +
               to_string(layer.upsample) + R"(,\"ceiling\":)" + to_string(layer.ceiling) + '}';
    std::string shape = to_string(layer.filters());
    add(name + ".multiplier", layer.multipliers, shape);
    add(name + ".offset", layer.offsets, shape);
    for (const int axis : {layer.side, layer.side, layer.inputs}) shape += ',' + to_string(axis);
    add(name + ".weight", layer.weights, shape);
  }
  const std::string header = R"({"__metadata__":{"format":"tilewave-network-1","layers":")" +
                             listing + "]\"}" + tensors + '}';
  const std::uint64_t length = header.size();
  const std::string text = std::string(reinterpret_cast<const char*>(&length), 8) + header + data;
  const auto bytes = std::as_bytes(std::span(text));
  return {"random", {bytes.begin(), bytes.end()}};
}

/// Zeros lie beyond the image, which is wrong only in a margin that is cut off later.
Raster plain_layer(const RandomLayer& layer, const std::vector<Raster>& images) {
  const ConstView input = images[layer.input].view();
  const auto scaled = [&](Index side) { return side / layer.stride * layer.upsample; };
  const Size size{scaled(input.width()), scaled(input.height())};
  return plain::make(size, {SampleType::uint8, layer.channels}, [&](Point at, int channel) {
    const Index up = layer.upsample;
    const Index filter = (at.y % up * up + at.x % up) * layer.channels + channel;
    const Index before = (layer.side - layer.stride) / 2;
    Index sum = 0;
    for (Index tap = 0; tap < Index{layer.side} * layer.side; ++tap) {
      const Point from{at.x / up * layer.stride - before + tap % layer.side,
                       at.y / up * layer.stride - before + tap / layer.side};
      if (!input.box.holds(from)) continue;
      const std::uint8_t* pixel = input.row<std::uint8_t>(from.y) + from.x * layer.inputs;
      const std::int8_t* weights =
          &layer.weights[(filter * layer.side * layer.side + tap) * layer.inputs];
      sum = std::inner_product(pixel, pixel + layer.inputs, weights, sum);
    }
    const double level = std::floor(
        static_cast<double>(sum * layer.multipliers[filter] + layer.offsets[filter]) / 65536);
    const double added = layer.added >= 0 ? images[layer.added].get(at, channel) : 0;
    return std::clamp<double>(level + added, 0, layer.ceiling);
  });
}

Raster plain_network(const std::vector<RandomLayer>& layers, const Raster& image) {
  constexpr Index margin = 16;
  const Size size = image.size();
  const auto reflected = [](Index place, Index side) {
    const Index turn = (place - margin + 2 * side * margin) % (2 * side);
    return turn < side ? turn : 2 * side - 1 - turn;
  };
  std::vector<Raster> images{plain::make(
      {round_up(size.width, 4) + 2 * margin, round_up(size.height, 4) + 2 * margin}, image.format(),
      [&](Point at, int channel) {
        return image.get({reflected(at.x, size.width), reflected(at.y, size.height)}, channel);
      })};
  for (const RandomLayer& layer : std::span(layers).subspan(1))
    images.push_back(plain_layer(layer, images));
  return Raster(images.back().view().part(Box::at({margin, margin}, size)));
}

TEST(Infer, MatchesPlainVersion) {
  int varied = 0;
  int even = 0;
  for_each_case(
      16,
      [&](Case& trial) {
        trial.tile = std::max<Index>(trial.tile, 7);
        const int channels = trial.one_of({1, 3, 3, 4});
        Raster pixels = trial.image({SampleType::uint8, channels});
        const Image image = trial.input(pixels);
        const std::vector<RandomLayer> layers = random_network(trial, channels);
        Raster expected = plain_network(layers, pixels);
        if (!uniform_value(pixels.view())) ++(uniform_value(expected.view()) ? even : varied);
        trial.expect(infer(image, file_of(layers)), std::move(expected));
      },
      50);
  EXPECT_LE(even, varied + 1) << "the random networks show too little";
}

TEST(Infer, EachRankLoadsTheWeightsOnceAndNothingIsFusedWithIt) {
  Workflow flow;
  const Image image = flow.read(source_in_tiles(Raster({90, 60}, rgb_format)));
  flow.collect(invert(infer(invert(image))));
  flow.collect(infer(image));
  const Report report = run_workflow(flow, {.tile = 30});
  EXPECT_EQ(report.operations.at("infer").tasks, 12);
  EXPECT_EQ(report.operations.at("load resource").tasks, runtime().ranks());
}

/// Smooth noise gives crowded seeds, chains of merges, holes, and objects that reach their limit.
TEST(GroupVotes, GivesTheSameConnectedObjectsInTiles) {
  for_each_case(6, [](Case& trial) {
    trial.size = {trial.between(330, 400), trial.between(250, 300)};
    trial.tile = trial.one_of<Index>({40, 64, 100});
    const Raster noise = plain::make(trial.size, {SampleType::uint8, 4}, [&](Point, int channel) {
      return trial.between(channel == 0 ? 30 : 0, 255);
    });
    const double sigma = trial.one_of({0.6, 1.0, 2.5});
    const auto find = [&](Workflow& flow) {
      return label(group_votes(gaussian(flow.read(memory_source(noise)), sigma), {0, 0}));
    };
    Workflow one_piece;
    const auto whole = one_piece.collect(find(one_piece));
    runtime().run(one_piece, {.tile = 4096, .devices = Devices::cpu});
    EXPECT_TRUE(same_pixels(whole.get(), plain::label(whole.get(), Connectivity::four)));
    EXPECT_GT(plain::regions(whole.get(), Connectivity::four).size(), 50);
    trial.expect(find(trial.flow), whole.get());
  });
}

}  // namespace
}  // namespace tilewave::test
