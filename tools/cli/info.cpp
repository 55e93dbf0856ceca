#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"

namespace tilewave::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string plain(const Json& value) {
  if (value.is_null()) return "unknown";
  if (value.is_boolean()) return value == true ? "yes" : "no";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string render(const Json& facts, bool as_json) {
  if (as_json) return facts.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
  std::string text;
  for (const auto& fact : facts.items()) {
    std::string line;
    for (const Json& value : fact.value().is_array() ? fact.value() : Json::array({fact.value()})) {
      line += (line.empty() ? "" : ", ") + plain(value);
    }
    text += fmt::format("{:<18}{}\n", fact.key() + ':', line);
  }
  return text;
}

}  // namespace

std::string describe_file(const InfoCommand& command) {
  const SourcePtr source =
      open_image(command.file, {command.open.scene.value_or(1), command.open.plane});
  const SourceInfo& file = source->info();
  const ImageInfo& image = file.levels[0];
  Json sizes = Json::array();
  for (const ImageInfo& level : file.levels) sizes.push_back({level.size.width, level.size.height});
  Json facts({{"format", file.kind},
              {"width", image.size.width},
              {"height", image.size.height},
              {"depth", image.size.depth},
              {"channels", image.format.channels},
              {"type", to_string(image.format.type)},
              {"levels", file.levels.size()},
              {"mpp", image.mpp ? Json((image.mpp->x + image.mpp->y) / 2) : Json()},
              {"slice_spacing", image.slice_spacing ? Json(*image.slice_spacing) : Json()},
              {"level_sizes", sizes},
              {"scenes", count_scenes(command.file)}});
  if (!image.channel_names.empty()) facts["channel_names"] = image.channel_names;
  return render(facts, command.json);
}

std::string describe_build(const InfoCommand& command, const Runtime& runtime) {
  const RuntimeInfo& info = runtime.info();
  return render({{"version", version()},
                 {"starpu", info.starpu_version},
                 {"openslide", openslide_version()},
                 {"starpu_has_cuda", info.starpu_has_cuda},
                 {"built_with_cuda", info.built_with_cuda},
                 {"gpus", info.gpus},
                 {"gpu_status", info.gpus > 0 ? "in use" : "none, since " + info.why_no_gpu},
                 {"max_cpu_workers", info.most_cpu_workers},
                 {"scheduler", info.scheduler},
                 {"ranks", runtime.ranks()},
                 {"cores", info.cores},
                 {"memory_bytes", info.memory_bytes},
                 {"workers", info.workers}},
                command.json);
}

}  // namespace tilewave::cli
