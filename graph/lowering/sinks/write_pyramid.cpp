#include <utility>

#include "tilewave/graph/lowering/sinks/levels.hpp"
#include "tilewave/graph/lowering/sinks/write_image.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/tiff/pyramid_writer.hpp"
#include "tilewave/schedulers/partition/curve.hpp"

namespace tilewave::detail {
namespace {

/// A block is a square of the file's tiles. One task encodes it, and halves it for the next level.
constexpr Index block_side = 2 * PyramidWriter::tile_side;

/// Encodes each block as soon as its pixels are there. From time to time a prefix sum of the
/// encoded sizes gives blocks their places in the file, and their ranks write them.
///
/// The blocks lie in a fixed order, so the file's bytes depend on neither tiles nor ranks. That
/// order follows the same curve as the work, so few blocks have to wait for their turn.
class WritePyramidStep final : public Step {
 public:
  WritePyramidStep(const Site& where, const std::filesystem::path& path,
                   const PyramidWriter& writer)
      : Step(where),
        writer_(writer),
        file_(run.open_output(path)),
        blocks_(grid, writer.format(), std::bind_front(&WritePyramidStep::encode, this)) {
    for (int level = 0; level < writer_.levels(); ++level) {
      const TileGrid blocks(writer_.tiles(level).image_size(), block_side);
      blocks_.add_level(blocks);
      series_.push_back(run.queue.new_series(2 * blocks.count()));
      for (const Index block : order_along_curve(blocks)) file_order_.emplace_back(level, block);
      const std::vector<Index> per_tile(writer_.tiles(level).count());
      places_.push_back({per_tile, per_tile});
    }
  }

  void end_block() override { flush(); }

  void finish() override {
    flush();
    run.queue.barrier();  // The directories of named channels follow from what the tiles hold.
    run.on_first_rank([&] { writer_.finish(file_, std::move(places_), end_); });
  }

 private:
  using BlockName = std::pair<int, Index>;  ///< The level, and the block in it.
  /// Tiles that are all zero have no length, and share one copy at the file's end.
  struct Encoded {
    std::vector<Index> tiles;
    std::vector<Index> lengths;  ///< Known only where the task ran.
    DatumPtr bytes;
  };

  void submit(Index /*tile*/, const std::vector<Window>& windows) override {
    blocks_.offer(windows[0].pieces[0], windows[0].format);
  }

  /// Returns the block's piece of the next level.
  Piece encode(int level, Index block, const Window& window) {
    const Box box = window.box;
    const Box half_box = half_of(box);
    Encoded& encoded = encoded_[{level, block}];
    if (const std::optional<Pixel> value = window.constant(); value && value->is_zero()) {
      return {half_box, {nullptr, Pixel(writer_.format(), 0)}};
    }
    Task task("write: encode", rank_for(window, block, run.ranks().count()));
    task.estimate.nanoseconds = cost * static_cast<double>(box.size().pixels());
    const DatumSeries& series = series_[level];
    const DatumPtr half =
        series.make(2 * block, task.rank, writer_.format().bytes(half_box.size()));
    encoded.tiles = writer_.tiles(level).tiles_under(box);
    encoded.lengths.resize(encoded.tiles.size());
    encoded.bytes = series.make(2 * block + 1, task.rank);
    task.body = [this, level, &encoded, half_box, input = TaskWindow(task, window),
                 halved = task.write(half),
                 output = task.write(encoded.bytes)](TaskContext& context) {
      const ConstView pixels = as_stored(input.view(context), context.scratch());
      halve(pixels, View::packed(context.bytes(halved).data(), half_box, pixels.format),
            writer_.holds_classes());
      context.store(output, encode_tiles(level, pixels, encoded, context.scratch()));
    };
    run.queue.submit(std::move(task));
    return {half_box, {half}};
  }

  std::vector<std::byte> encode_tiles(int level, const ConstView& pixels, Encoded& encoded,
                                      Scratch& scratch) const {
    std::vector<std::byte> all;
    for (std::size_t index = 0; index < encoded.tiles.size(); ++index) {
      const ConstView tile = pixels.part(writer_.tiles(level).box(encoded.tiles[index]));
      if (const std::optional<Pixel> value = uniform_value(tile); value && value->is_zero())
        continue;
      const std::vector<std::byte> bytes = writer_.encode(level, tile, scratch);
      all.insert(all.end(), bytes.begin(), bytes.end());
      encoded.lengths[index] = std::ssize(bytes);
    }
    return all;
  }

  void flush() {
    run.queue.barrier();
    std::vector<Index> lengths;
    std::size_t ready = written_blocks_;
    for (; ready < file_order_.size() && encoded_.contains(file_order_[ready]); ++ready) {
      const std::vector<Index>& known = encoded_.at(file_order_[ready]).lengths;
      lengths.insert(lengths.end(), known.begin(), known.end());
    }
    run.ranks().sum(lengths);
    auto length = lengths.begin();
    for (; written_blocks_ < ready; ++written_blocks_) {
      const BlockName name = file_order_[written_blocks_];
      const Encoded block = std::move(encoded_.extract(name).mapped());
      if (!block.bytes) continue;
      Task task("write: tiles", file_.writer_for(block.bytes->owner()));
      task.body = [this, offset = end_, input = task.read(block.bytes)](TaskContext& context) {
        file_.write(offset, SectionReader(context.bytes(input)).next<std::byte>());
      };
      const Index begin = end_;
      for (const Index tile : block.tiles) {
        places_[name.first].offsets[tile] = end_;
        places_[name.first].lengths[tile] = *length;
        end_ += *length++;
      }
      task.estimate.nanoseconds = static_cast<double>(end_ - begin) / 2;
      run.queue.submit(std::move(task));
    }
  }

  const PyramidWriter& writer_;
  const OutputFile& file_;
  PyramidBlocks blocks_;
  std::vector<DatumSeries> series_;
  std::vector<BlockName> file_order_;
  std::size_t written_blocks_ = 0;
  std::map<BlockName, Encoded> encoded_;
  std::vector<PyramidWriter::Places> places_;
  Index end_ = PyramidWriter::first_tile_offset;
};

}  // namespace

void lower_sink(const Site& site, const std::filesystem::path& path, const PyramidSink& sink,
                Schedule& schedule) {
  schedule.add<WritePyramidStep>(site, path, *sink);
}

}  // namespace tilewave::detail
