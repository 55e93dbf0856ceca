#include <utility>

#include "tilewave/core/object_list.hpp"
#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/io/table_format.hpp"

namespace tilewave::detail {
namespace {

/// How many digits it takes to write all the numbers from 1 to `last`.
Index digits_up_to(Index last) {
  Index digits = 0;
  for (Index power = 1; power <= last; power *= 10) digits += last - power + 1;
  return digits;
}

struct RowEntry {
  RasterKey key;
  Index text_end;
};

/// Rows must be in raster order, so they are merged by bands, which are rows of tiles. A few bands
/// at a time are turned into text. Prefix sums of their sizes then tell each band its ids and its
/// place in the file, and the ranks write in parallel.
class WriteTableStep final : public Step {
 public:
  WriteTableStep(const Site& where, const WriteTable& write)
      : Step(where),
        columns_(std::ssize(write.columns)),
        format_(table_format_for(write.path, write.columns, site.node.info)),
        file_(run.open_output(write.path)),
        series_(run.queue.new_series(grid.count())),
        waiting_(grid.count()) {
    works_when_finishing = true;
    variant += ", " + write.path.extension().string();
  }

  void finish() override {
    const Index bands = grid.tiles().height;
    const Index batch = std::max<Index>(1, run.settings.block_tiles / grid.tiles().width);
    for (Index band = 0; band < bands; band += batch)
      write_bands(band, std::min(band + batch, bands));
    run.on_first_rank([&] {
      file_.write(0, format_.header);
      file_.write(offset_of_next_row(), format_.footer);
    });
  }

 private:
  struct Waiting {
    DatumPtr objects;
    DatumPtr values;
  };

  void submit(Index tile, const std::vector<Window>& windows) override {
    waiting_[tile] = {windows[0].tile().datum, windows[1].tile().datum};
  }

  Index offset_of_next_row() const {
    return std::ssize(format_.header) + text_bytes_ + digits_up_to(rows_) +
           rows_ * std::ssize(format_.before_id) +
           std::max<Index>(0, rows_ - 1) * std::ssize(format_.between_rows);
  }

  void write_bands(Index first_band, Index end_band) {
    const Index width = grid.tiles().width;
    const Index first_tile = first_band * width;
    std::vector<DatumPtr> texts((end_band - first_band) * width);
    sizes_.assign(2 * texts.size(), 0);
    for (const Index tile : run.placement(grid).order) {
      const Index place = tile - first_tile;
      if (place < 0 || place >= std::ssize(texts)) continue;
      run.advance(cost * static_cast<double>(grid.box(tile).size().pixels()));
      if (!waiting_[tile].objects) continue;
      texts[place] = submit_text(tile, std::span(sizes_).subspan(2 * place, 2));
    }
    run.wait_and_sum(sizes_);

    for (Index band = first_band; band < end_band; ++band) {
      Task task("write: rows", static_cast<int>(band % run.ranks().count()));
      const Index first_id = rows_ + 1;
      const Index bytes_before = text_bytes_;
      const Index offset = offset_of_next_row();
      std::vector<Input> inputs;
      for (Index place = band * width - first_tile; inputs.size() < std::size_t(width); ++place) {
        inputs.push_back(task.read(std::exchange(texts[place], nullptr)));
        rows_ += sizes_[2 * place];
        text_bytes_ += sizes_[2 * place + 1];
      }
      task.seed.nanoseconds =
          static_cast<double>(text_bytes_ - bytes_before + 200 * (rows_ + 1 - first_id));
      task.body = [this, inputs, first_id, offset](TaskContext& context) {
        write_rows(sorted_rows(context, inputs), first_id, offset);
      };
      run.queue.submit(std::move(task));
    }
  }

  /// The task notes its number of rows and of bytes in `sizes`.
  DatumPtr submit_text(Index tile, std::span<Index> sizes) {
    const Waiting waiting = std::exchange(waiting_[tile], {});
    Task task = task_for(tile, "text");
    DatumPtr datum = series_.make(tile, task.rank);
    task.body = [this, sizes, object_input = task.read(waiting.objects),
                 value_input = task.read(waiting.values),
                 output = task.write(datum)](TaskContext& context) {
      const ObjectsView objects(context.bytes(object_input));
      const auto values = SectionReader(context.bytes(value_input)).next<double>();
      std::vector<RowEntry> entries;
      std::string text;
      for (Index index = 0; index < objects.size(); ++index) {
        format_.append_rest(objects[index], values.subspan(index * columns_, columns_), text,
                            context.scratch());
        entries.push_back({objects.key(index), std::ssize(text)});
      }
      context.store(output, entries, text);
      sizes[0] = objects.size();
      sizes[1] = std::ssize(text);
    };
    run.queue.submit(std::move(task));
    return datum;
  }

  using Row = std::pair<RasterKey, std::string_view>;

  static std::vector<Row> sorted_rows(TaskContext& context, const std::vector<Input>& inputs) {
    std::vector<Row> rows;
    for (const Input input : inputs) {
      SectionReader reader(context.bytes(input));
      const auto entries = reader.next<RowEntry>();
      const char* text = reader.next<char>().data();
      Index begin = 0;
      for (const RowEntry& entry : entries) {
        rows.emplace_back(entry.key, std::string_view(text + begin, text + entry.text_end));
        begin = entry.text_end;
      }
    }
    std::sort(rows.begin(), rows.end());
    return rows;
  }

  void write_rows(const std::vector<Row>& rows, Index id, Index offset) const {
    constexpr Index piece_bytes = 1 << 20;
    std::string text;
    for (const Row& row : rows) {
      if (id > 1) text += format_.between_rows;
      text.append(format_.before_id).append(std::to_string(id++)).append(row.second);
      if (std::ssize(text) < piece_bytes && &row != &rows.back()) continue;
      file_.write(offset, text);
      offset += std::ssize(text);
      text.clear();
    }
  }

  Index columns_;
  TableFormat format_;
  const OutputFile& file_;
  DatumSeries series_;
  std::vector<Waiting> waiting_;
  std::vector<Index> sizes_;
  Index rows_ = 0;
  Index text_bytes_ = 0;
};

}  // namespace

void lower(const Site& site, const WriteTable& write, Schedule& schedule) {
  schedule.add<WriteTableStep>(site, write);
}

}  // namespace tilewave::detail
