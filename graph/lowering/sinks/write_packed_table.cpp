#include "tilewave/graph/lowering/sinks/table_step.hpp"
#include "tilewave/io/files/gzip.hpp"
#include "tilewave/io/files/save.hpp"

namespace tilewave::detail {
namespace {

/// Each band first packs its rows into a piece for each file that they go to. Only then are their
/// places known. A gzip file may be any number of compressed pieces, one after the other.
class PackedTableStep final : public TableStep {
 public:
  PackedTableStep(const Site& where, const WriteTable& write)
      : TableStep(where, write),
        write_(write),
        rows_per_file_(write.rows_per_file > 0 ? write.rows_per_file : INT64_MAX) {
    begin_file();
  }

 private:
  struct Piece {
    Index first_id;
    Index rows;
  };
  struct Packed {
    DatumPtr bytes;
    std::vector<Piece> pieces;
    Index first_size;  ///< Where `piece_sizes_` has them.
  };

  Index file_of(Index id) const { return (id - 1) / rows_per_file_; }
  std::string packed(std::string_view text) const {
    return is_gzip_path(write_.path) ? gzip(text) : std::string(text);
  }

  void write_bands(std::span<Band> bands) override {
    std::vector<Packed> all;
    Index count = 0;
    for (const Band& band : bands) {
      all.push_back({nullptr, pieces_of(band), count});
      count += std::ssize(all.back().pieces);
    }
    piece_sizes_.assign(count, 0);
    const DatumSeries series = run.queue.new_series(std::ssize(bands));
    for (Index band = 0; band < std::ssize(bands); ++band) {
      if (bands[band].rows == 0) continue;
      all[band].bytes = series.make(band, bands[band].rank);
      submit_packing(bands[band], all[band]);
    }
    run.wait_and_sum(piece_sizes_);
    for (const Packed& band : all) submit_writing(band);
  }

  std::vector<Piece> pieces_of(const Band& band) const {
    std::vector<Piece> pieces;
    const Index end = band.first_id + band.rows;
    for (Index id = band.first_id; id < end; id += pieces.back().rows) {
      pieces.push_back({id, std::min(end - id, rows_per_file_ - (id - 1) % rows_per_file_)});
    }
    return pieces;
  }

  void submit_packing(Band& band, const Packed& result) {
    std::vector<Input> inputs;
    Task task = band.task(is_gzip_path(write_.path) ? "write: compress" : "write: split", inputs);
    task.body = [this, inputs, pieces = result.pieces, sizes = &piece_sizes_[result.first_size],
                 output = task.write(result.bytes)](TaskContext& context) {
      const std::vector<Row> rows = sorted_rows(context, inputs);
      std::string bytes;
      for (std::size_t index = 0; index < pieces.size(); ++index) {
        const auto [first_id, count] = pieces[index];
        const Index before = std::ssize(bytes);
        pack(std::span(rows).subspan(first_id - pieces[0].first_id, count), first_id, bytes);
        sizes[index] = std::ssize(bytes) - before;
      }
      context.store(output, bytes);
    };
    run.queue.submit(std::move(task));
  }

  void pack(std::span<const Row> rows, Index id, std::string& bytes) const {
    constexpr Index text_at_once = 1 << 22;
    std::string text;
    for (const Row& row : rows) {
      if ((id - 1) % rows_per_file_ != 0) text += format.between_rows;
      append_row(id++, row, text);
      if (std::ssize(text) < text_at_once && &row != &rows.back()) continue;
      bytes += packed(text);
      text.clear();
    }
  }

  void submit_writing(const Packed& band) {
    Index start = 0;
    for (Index index = 0; index < std::ssize(band.pieces); ++index) {
      if (file_of(band.pieces[index].first_id) == files_) {
        write_ends();
        run.close_output(*file_);
        begin_file();
      }
      const Index size = piece_sizes_[band.first_size + index];
      Task task("write: piece", file_->writer_for(band.bytes->owner()));
      task.estimate.nanoseconds = static_cast<double>(size);
      task.body = [file = file_, offset = offset_, start, size,
                   input = task.read(band.bytes)](TaskContext& context) {
        file->write(offset,
                    SectionReader(context.bytes(input)).next<std::byte>().subspan(start, size));
      };
      run.queue.submit(std::move(task));
      start += size;
      offset_ += size;
    }
  }

  void begin_file() {
    ++files_;
    file_ = &run.open_output(write_.rows_per_file > 0 ? path_of_part(write_.path, files_)
                                                      : write_.path);
    if (run.settings.is_dry) return;
    std::string header;
    run.on_first_rank([&] { file_->write(0, header = packed(format.header)); });
    offset_ = std::ssize(header);
    run.ranks().broadcast(std::as_writable_bytes(std::span(&offset_, 1)), 0);
  }

  void write_ends() override {
    run.on_first_rank([&] { file_->write(offset_, packed(format.footer)); });
  }

  const WriteTable& write_;
  Index rows_per_file_;
  std::vector<Index> piece_sizes_;
  Index files_ = 0;
  const OutputFile* file_ = nullptr;
  Index offset_ = 0;
};

}  // namespace

void lower_packed_table(const Site& site, const WriteTable& write, Schedule& schedule) {
  schedule.add<PackedTableStep>(site, write);
}

}  // namespace tilewave::detail
