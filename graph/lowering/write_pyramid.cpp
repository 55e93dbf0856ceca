#include <utility>

#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/io/picture.hpp"
#include "tilewave/io/tiff/pyramid_writer.hpp"

namespace tilewave::detail {
namespace {

/// A block is a square of the file's tiles. One task encodes it, and halves it for the next level.
constexpr Index block_side = 4 * PyramidWriter::tile_side;

/// Encodes each block as soon as its pixels are there. From time to time a prefix sum of the
/// encoded sizes gives the blocks their places in the file, and their ranks write them.
class WritePyramidStep final : public Step {
 public:
  WritePyramidStep(const Site& where, const std::filesystem::path& path)
      : Step(where), writer_(path, site.node.info), file_(run.open_output(path)) {
    for (int level = 0; level < writer_.levels(); ++level) {
      const TileGrid blocks(writer_.tiles(level).image_size(), block_side);
      levels_.push_back({blocks, run.queue.new_series(2 * blocks.count())});
      const std::vector<Index> per_tile(writer_.tiles(level).count());
      places_.push_back({per_tile, per_tile});
    }
  }

  void end_block() override { flush(); }

  void finish() override {
    flush();
    run.queue.together([&] {
      if (run.ranks().rank() != 0) return;
      place_constant_tiles();
      writer_.finish(file_, places_, end_);
    });
  }

 private:
  struct Level {
    TileGrid blocks;
    DatumSeries series;
    std::map<Index, Window> incomplete;
  };
  struct Encoded {
    int level;
    std::vector<Index> tiles;
    DatumPtr bytes;
    std::vector<Index> lengths;  ///< Known only where the task ran.
  };
  struct ConstantBlock {
    int level;
    Box box;
    Pixel value;
  };

  void submit(Index /*tile*/, const std::vector<Window>& windows) override {
    offer(0, windows[0].pieces[0], windows[0].format);
  }

  void offer(int level_index, const Piece& piece, PixelFormat format) {
    Level& level = levels_[level_index];
    for (const Index block : level.blocks.tiles_under(piece.box)) {
      Window& window = level.incomplete.try_emplace(block, Window{level.blocks.box(block), format})
                           .first->second;
      window.pieces.push_back(piece);
      const TileGrid pieces =
          level_index == 0 ? grid : TileGrid(level.blocks.image_size(), block_side / 2);
      if (std::ssize(window.pieces) < pieces.cells_under(window.box).size().pixels()) continue;
      const Piece half = encode(level_index, block, level.incomplete.extract(block).mapped());
      if (level_index + 1 < writer_.levels()) offer(level_index + 1, half, writer_.format());
    }
  }

  /// Returns the block's piece of the next level.
  Piece encode(int level, Index block, const Window& window) {
    const Box box = window.box;
    const Box half_box{{box.begin.x / 2, box.begin.y / 2, 0},
                       {divide_up(box.end.x, 2), divide_up(box.end.y, 2), 1}};
    if (std::optional<Pixel> value = window.constant()) {
      if (window.format.is_binary()) value = Pixel(grey_format, value->is_zero() ? 0 : 255);
      constants_.push_back({level, box, *value});
      return {half_box, {nullptr, *value}};
    }
    Task task("write: encode", 0);
    task.nanoseconds = cost * static_cast<double>(box.size().pixels());
    for (const Piece& piece : window.pieces) {
      if (piece.value.datum) task.rank = piece.value.datum->owner();
    }
    const DatumSeries& series = levels_[level].series;
    const DatumPtr half =
        series.make(2 * block, task.rank, writer_.format().bytes(half_box.size()));
    Encoded& encoded = encoded_.emplace_back(Encoded{level, writer_.tiles(level).tiles_under(box),
                                                     series.make(2 * block + 1, task.rank)});
    task.cpu = [this, &encoded, half_box, input = TaskWindow(task, window),
                halved = task.write(half),
                output = task.write(encoded.bytes)](TaskContext& context) {
      const ConstView pixels = as_stored(input.view(context), context.scratch());
      writer_.halve(pixels, View::packed(context.bytes(halved).data(), half_box, pixels.format));
      context.store(output, encode_tiles(pixels, encoded, context.scratch()));
    };
    run.queue.submit(std::move(task));
    return {half_box, {half}};
  }

  static ConstView as_stored(const ConstView& pixels, Scratch& scratch) {
    if (!pixels.format.is_binary()) return pixels;
    const View expanded = scratch.image(pixels.box, grey_format);
    copy_for_storing(pixels, expanded);
    return expanded;
  }

  std::vector<std::byte> encode_tiles(const ConstView& pixels, Encoded& encoded,
                                      Scratch& scratch) const {
    std::vector<std::byte> all;
    for (const Index tile : encoded.tiles) {
      const auto bytes =
          writer_.encode(pixels.part(writer_.tiles(encoded.level).box(tile)), scratch);
      all.insert(all.end(), bytes.begin(), bytes.end());
      encoded.lengths.push_back(std::ssize(bytes));
    }
    return all;
  }

  void flush() {
    run.queue.barrier();
    std::vector<Index> lengths;
    for (Encoded& block : encoded_) {
      block.lengths.resize(block.tiles.size());
      lengths.insert(lengths.end(), block.lengths.begin(), block.lengths.end());
    }
    run.ranks().sum(lengths);
    auto length = lengths.begin();
    for (; !encoded_.empty(); encoded_.pop_front()) {
      const Encoded& block = encoded_.front();
      Task task("write: tiles", block.bytes->owner());
      task.cpu = [this, offset = end_, input = task.read(block.bytes)](TaskContext& context) {
        file_.write(offset, SectionReader(context.bytes(input)).next<std::byte>());
      };
      run.queue.submit(std::move(task));
      for (const Index tile : block.tiles) {
        place(block.level, tile, {end_, *length});
        end_ += *length++;
      }
    }
  }

  void place(int level, Index tile, std::pair<Index, Index> offset_and_length) {
    places_[level].offsets[tile] = offset_and_length.first;
    places_[level].lengths[tile] = offset_and_length.second;
  }

  /// All tiles of one value share their bytes.
  void place_constant_tiles() {
    Scratch scratch;
    std::map<std::string, std::pair<Index, Index>> written;
    for (const ConstantBlock& block : constants_) {
      const auto [known, is_new] = written.try_emplace(block.value.key());
      if (is_new) {
        Raster pixel({1, 1}, writer_.format());
        fill_pixels(pixel.view(), pixel.view().box, block.value);
        const std::vector<std::byte> bytes = writer_.encode(pixel.view(), scratch);
        file_.write(end_, bytes);
        known->second = {end_, std::ssize(bytes)};
        end_ += std::ssize(bytes);
      }
      for (const Index tile : writer_.tiles(block.level).tiles_under(block.box)) {
        place(block.level, tile, known->second);
      }
    }
  }

  PyramidWriter writer_;
  const OutputFile& file_;
  std::vector<Level> levels_;
  std::vector<PyramidWriter::Places> places_;
  std::list<Encoded> encoded_;
  std::vector<ConstantBlock> constants_;
  Index end_ = PyramidWriter::first_tile_offset;
};

}  // namespace

void lower_pyramid(const Site& site, const std::filesystem::path& path, Schedule& schedule) {
  schedule.add<WritePyramidStep>(site, path);
}

}  // namespace tilewave::detail
