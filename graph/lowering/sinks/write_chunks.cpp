#include "tilewave/graph/lowering/sinks/levels.hpp"
#include "tilewave/graph/lowering/sinks/write_image.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/zarr/zarr_writer.hpp"

namespace tilewave::detail {
namespace {

/// The rank that has a chunk's pixels writes its files, and halves it for the next level.
class WriteChunksStep final : public Step {
 public:
  WriteChunksStep(const Site& where, const std::filesystem::path& path, const ZarrWriter& writer)
      : Step(where),
        writer_(writer),
        save_(std::bind_front(&OutputTree::write, &run.open_output_tree(path))),
        blocks_(grid, writer.format(), std::bind_front(&WriteChunksStep::write, this)) {
    for (int level = 0; level < writer.levels(); ++level) {
      blocks_.add_level(writer.chunks(level));
      halves_.push_back(run.queue.new_series(writer.chunks(level).count()));
    }
    run.on_first_rank([&] {
      if (exists(path) && !(is_directory(path) && ZarrWriter::may_replace(path)))
        fail_on(path, "it holds more than an image's levels", "remove it, or choose another name");
    });
  }

  void finish() override {
    run.on_first_rank([&] { writer_.write_metadata(save_); });
  }

 private:
  void submit(Index /*tile*/, const std::vector<Window>& windows) override {
    blocks_.offer(windows[0].pieces[0], windows[0].format);
  }

  Piece write(int level, Index chunk, const Window& window) {
    const Box half_box = half_of(window.box);
    if (const std::optional<Pixel> value = window.constant(); value && value->is_zero())
      return {half_box, {nullptr, Pixel(writer_.format(), 0)}};
    Task task("write: chunk", rank_for(window, chunk, run.ranks().count()));
    task.estimate.nanoseconds = cost * static_cast<double>(window.box.size().pixels());
    const DatumPtr half =
        halves_[level].make(chunk, task.rank, writer_.format().bytes(half_box.size()));
    task.body = [this, level, half_box, input = TaskWindow(task, window),
                 halved = task.write(half)](TaskContext& context) {
      const ConstView pixels = as_stored(input.view(context), context.scratch());
      halve(pixels, View::packed(context.bytes(halved).data(), half_box, pixels.format),
            writer_.holds_classes());
      writer_.write_chunk(level, pixels, context.scratch(), save_);
    };
    run.queue.submit(std::move(task));
    return {half_box, {half}};
  }

  const ZarrWriter& writer_;
  ZarrWriter::Save save_;
  PyramidBlocks blocks_;
  std::vector<DatumSeries> halves_;
};

}  // namespace

void lower_sink(const Site& site, const std::filesystem::path& path, const ChunkSink& sink,
                Schedule& schedule) {
  schedule.add<WriteChunksStep>(site, path, *sink);
}

}  // namespace tilewave::detail
