#include "tilewave/graph/lowering/sinks/write_image.hpp"

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/sinks/collect.hpp"
#include "tilewave/io/picture.hpp"

namespace tilewave::detail {

void lower(const Site& site, const WriteImage& write, Schedule& schedule) {
  std::visit([&](const auto& sink) { lower_sink(site, write.path, sink, schedule); }, write.sink);
}

void lower_sink(const Site& site, const std::filesystem::path& path, const WholeImageSink& sink,
                Schedule& schedule) {
  const OutputFile& file = site.run.open_output(path);
  schedule.add<CollectStep>(site, [&file, &sink, &run = site.run](CollectStep& step) {
    run.on_first_rank([&] { file.write(0, encode_whole(sink, step.pixels.view())); });
    step.pixels = {};
  });
}

}  // namespace tilewave::detail
