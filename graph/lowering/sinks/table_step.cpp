#include "tilewave/graph/lowering/sinks/table_step.hpp"

#include "tilewave/io/files/gzip.hpp"

#include <utility>

namespace tilewave::detail {
namespace {

/// These tell how long a tile's text will be, which spares copies as it grows.
constexpr Index sampled_rows = 64;
/// One long outline among them would mislead.
constexpr Index most_reserved = 32 << 20;

struct RowEntry {
  RasterKey key;
  Index text_end;
};

}  // namespace

TableStep::TableStep(const Site& where, const WriteTable& write)
    : Step(where),
      format(write.sink),
      columns_(write.columns),
      series_(run.queue.new_series(grid.count())),
      waiting_(grid.count()) {
  tells_progress = true;
  variant +=
      ", " + (is_gzip_path(write.path) ? write.path.stem() : write.path).extension().string();
}

void TableStep::finish() {
  const Index bands = band_count();
  // A batch's text is held all at once. More than keeps every worker busy would only take memory.
  const Index batch = std::clamp<Index>(run.settings.block_tiles / band_tiles(), 1,
                                        2 * run.settings.workers * run.ranks().count());
  for (Index band = 0; band < bands; band += batch) {
    std::vector<Band> texts = to_text(band, std::min(band + batch, bands));
    write_bands(texts);
  }
  write_ends();
}

std::vector<TableStep::Band> TableStep::to_text(Index first_band, Index end_band) {
  const Index width = band_tiles();
  std::vector<DatumPtr> texts((end_band - first_band) * width);
  sizes_.assign(2 * texts.size(), 0);
  for (const Index tile : run.placement(grid).order) {
    const Index place = tile - first_band * width;
    if (place < 0 || place >= std::ssize(texts)) continue;
    run.advance(cost * static_cast<double>(grid.box(tile).size().pixels()));
    if (!waiting_[tile].values) continue;
    texts[place] = submit_text(tile, std::span(sizes_).subspan(2 * place, 2));
  }
  run.wait_and_sum(sizes_);

  std::vector<Band> bands;
  for (Index place = 0; place < std::ssize(texts); ++place) {
    const auto rank = static_cast<int>((first_band + place / width) % run.ranks().count());
    if (place % width == 0) bands.push_back({rank, rows_ + 1});
    bands.back().texts.push_back(std::move(texts[place]));
    bands.back().rows += sizes_[2 * place];
    bands.back().bytes += sizes_[2 * place + 1];
    rows_ += sizes_[2 * place];
  }
  return bands;
}

/// The task notes its number of rows and of bytes in `sizes`.
DatumPtr TableStep::submit_text(Index tile, std::span<Index> sizes) {
  const Waiting waiting = std::exchange(waiting_[tile], {});
  Task task = main_task(tile);
  DatumPtr datum = series_.make(tile, task.rank);
  task.body = [this, sizes, object_input = task.read(waiting.objects),
               value_input = task.read(waiting.values),
               output = task.write(datum)](TaskContext& context) {
    const ObjectsView objects(context.bytes(object_input));
    SectionReader table(context.bytes(value_input));
    const auto values = table.next<double>();
    const auto keys = table.next<RasterKey>();
    const bool has_objects = object_input != Input::none;
    const Index rows = std::ssize(keys);
    std::vector<RowEntry> entries;
    std::string text;
    for (Index index = 0; index < rows; ++index) {
      format.append_rest(has_objects ? objects[index] : Object(),
                         values.subspan(index * columns_, columns_), text, context.scratch());
      entries.push_back({keys[index], std::ssize(text)});
      if (index + 1 == sampled_rows)
        text.reserve(std::min(most_reserved, std::ssize(text) * rows / sampled_rows * 3 / 2));
    }
    context.store(output, entries, text);
    sizes[0] = rows;
    sizes[1] = std::ssize(text);
  };
  run.queue.submit(std::move(task));
  return datum;
}

Task TableStep::Band::task(const std::string& name, std::vector<Input>& inputs) {
  Task task(name, rank);
  task.estimate.nanoseconds = static_cast<double>(bytes + 200 * rows);
  for (const DatumPtr& text : std::exchange(texts, {})) inputs.push_back(task.read(text));
  return task;
}

std::vector<TableStep::Row> TableStep::sorted_rows(TaskContext& context,
                                                   const std::vector<Input>& inputs) {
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

}  // namespace tilewave::detail
