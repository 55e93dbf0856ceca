#include "tilewave/codelets/network/network.hpp"

#include <fmt/core.h>

#include <mutex>

#include "tilewave/codelets/network/kernels.hpp"
#include "tilewave/codelets/rules.hpp"
#include "tilewave/io/files/file.hpp"

namespace tilewave {
namespace {

using namespace detail;

Resource model_of(const Call& call) {
  const Resource* given = call.resource("model");
  return given != nullptr ? *given : nuclei_model();
}

/// The latest is kept, since each slide of a cohort asks for it several times.
std::shared_ptr<const PackedModel> packed_model(const Resource& file) {
  static std::mutex mutex;
  static std::pair<std::string, std::shared_ptr<const PackedModel>> latest;
  const std::lock_guard lock(mutex);
  const std::string key = file.hash() + file.name();
  if (key != latest.first) latest = {key, std::make_shared<const PackedModel>(file)};
  return latest.second;
}

const Operation infer_operation({
    .name = "infer",
    .summary = "Runs a convolutional network, in exact 8-bit integers",
    .inputs = {{"image", {SampleType::uint8}}},
    .parameters = {{.name = "model",
                    .help = "the network and its weights, as a .safetensors file",
                    .fallback = "nuclei",
                    .read_resource = read_model}},
    .cost =
        [](const Call& call) {
          // As if its weights were spread over the scales as those of the built-in one are.
          return 35.0 * static_cast<double>(model_of(call).bytes().size()) /
                 static_cast<double>(nuclei_model().bytes().size());
        },
    .build =
        [](const Call& call) {
          const Resource file = model_of(call);
          const auto packed = packed_model(file);
          const ModelInfo& info = packed->model.info;
          if (call.image().size().depth > 1) call.refuse("takes flat images, not volumes");
          if (call.image().format().channels != info.input_channels) {
            call.refuse(fmt::format("{} takes {} channel(s), but the image has {}", file.name(),
                                    info.input_channels, call.image().format().channels));
          }
          const Index reach = packed->model.reach();
          Stencil pattern{.format = {SampleType::uint8, info.output_channels},
                          .halo = {reach, reach},
                          .border = {BorderRule::reflect},
                          .cpu = [packed](const KernelCall& tile) { cpu::infer(*packed, tile); },
                          .resource = packed->weights};
          if constexpr (built_with_cuda)
            pattern.cuda = [packed](const CudaCall& tile) { cuda::infer(*packed, tile); };
          return call.emit(pattern);
        },
});

}  // namespace

Resource read_model(const std::filesystem::path& path) {
  constexpr Index largest = 64 << 20;
  const InputFile file(path);
  if (file.size() > largest) fail_on(path, "a model may have at most 64 MiB", "give a smaller one");
  Resource model(path.string(), file.read_all());
  describe_model(model);
  return model;
}

ModelInfo describe_model(const Resource& model) { return packed_model(model)->model.info; }

Image infer(const Image& image, const Resource& model) {
  return Image(infer_operation({image}, {{"model", model}}));
}

}  // namespace tilewave
