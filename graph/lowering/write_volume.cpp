#include "tilewave/graph/lowering/collect.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/io/gzip.hpp"
#include "tilewave/io/volume_writer.hpp"

namespace tilewave::detail {
namespace {

/// Each task writes whole rows, which lie together in the file.
class WriteVolumeStep final : public Step {
 public:
  WriteVolumeStep(const Site& where, const std::filesystem::path& path)
      : Step(where, where.inputs[0]->grid.in_lines(Axis::x)),
        writer_(path, site.node.info),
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

void write_compressed(const VolumeWriter& writer, const ConstView& pixels, const OutputFile& file) {
  std::string plain = writer.header();
  plain.resize(writer.file_bytes());
  Scratch scratch;
  writer.write_rows(pixels, scratch, [&plain](Index offset, ConstBytes bytes) {
    std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::byte*>(&plain[offset]));
  });
  file.write(0, gzip(plain));
}

}  // namespace

void lower_volume(const Site& site, const std::filesystem::path& path, Schedule& schedule) {
  if (!is_gzip_path(path)) {
    schedule.add<WriteVolumeStep>(site, path);
    return;
  }
  schedule.add<CollectStep>(site, [&file = site.run.open_output(path),
                                   writer = VolumeWriter(path, site.node.info)](CollectStep& step) {
    step.site.run.on_first_rank([&] { write_compressed(writer, step.pixels.view(), file); });
    step.pixels = {};
  });
}

}  // namespace tilewave::detail
