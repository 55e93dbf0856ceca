#include "tilewave/graph/lowering/sinks/write_image.hpp"
#include "tilewave/io/volume_writer.hpp"

namespace tilewave::detail {
namespace {

/// Each task writes whole rows, which lie together in the file.
class WriteVolumeStep final : public Step {
 public:
  WriteVolumeStep(const Site& where, const std::filesystem::path& path, const RowSink& sink)
      : Step(where, where.inputs[0]->grid.in_lines(Axis::x)),
        writer_(sink, site.node.info),
        file_(run.open_output(path)) {}

  void finish() override {
    run.on_first_rank([&] { file_.write(0, writer_.header()); });
  }

 private:
  void submit(Index tile, const std::vector<Window>& windows) override {
    Task task = task_for(tile, "slices");
    task.rank = file_.writer_for(task.rank);
    task.body = [this, rows = TaskWindow(task, windows[0])](TaskContext& context) {
      writer_.write_rows(rows.view(context), context.scratch(),
                         [this](Index offset, ConstBytes bytes) { file_.write(offset, bytes); });
    };
    run.queue.submit(std::move(task));
  }

  VolumeWriter writer_;
  const OutputFile& file_;
};

}  // namespace

void lower_sink(const Site& site, const std::filesystem::path& path, const RowSink& sink,
                Schedule& schedule) {
  schedule.add<WriteVolumeStep>(site, path, sink);
}

}  // namespace tilewave::detail
