#include "tilewave/graph/lowering/lower.hpp"
#include "tilewave/graph/lowering/sinks/table_step.hpp"
#include "tilewave/io/files/gzip.hpp"

namespace tilewave::detail {
namespace {

/// How many digits it takes to write all the numbers from 1 to `last`.
Index digits_up_to(Index last) {
  Index digits = 0;
  for (Index power = 1; power <= last; power *= 10) digits += last - power + 1;
  return digits;
}

/// Writes one plain file, in which each band's place follows from the sizes of those before it.
class WriteTableStep final : public TableStep {
 public:
  WriteTableStep(const Site& where, const WriteTable& write)
      : TableStep(where, write), file_(run.open_output(write.path)) {}

 private:
  Index offset_of_next_row() const {
    return std::ssize(format.header) + text_bytes_ + digits_up_to(rows_written_) +
           rows_written_ * std::ssize(format.before_id) +
           std::max<Index>(0, rows_written_ - 1) * std::ssize(format.between_rows);
  }

  void write_bands(std::span<Band> bands) override {
    for (Band& band : bands) {
      std::vector<Input> inputs;
      band.rank = file_.writer_for(band.rank);
      Task task = band.task("write: rows", inputs);
      task.body = [this, inputs, first_id = band.first_id,
                   offset = offset_of_next_row()](TaskContext& context) {
        write_rows(sorted_rows(context, inputs), first_id, offset);
      };
      run.queue.submit(std::move(task));
      rows_written_ += band.rows;
      text_bytes_ += band.bytes;
    }
  }

  void write_rows(const std::vector<Row>& rows, Index id, Index offset) const {
    constexpr Index piece_bytes = 1 << 20;
    std::string text;
    for (const Row& row : rows) {
      if (id > 1) text += format.between_rows;
      append_row(id++, row, text);
      if (std::ssize(text) < piece_bytes && &row != &rows.back()) continue;
      file_.write(offset, text);
      offset += std::ssize(text);
      text.clear();
    }
  }

  void write_ends() override {
    run.on_first_rank([&] {
      file_.write(0, format.header);
      file_.write(offset_of_next_row(), format.footer);
    });
  }

  const OutputFile& file_;
  Index rows_written_ = 0;
  Index text_bytes_ = 0;
};

}  // namespace

void lower(const Site& site, const WriteTable& write, Schedule& schedule) {
  if (write.sink.make_encoder) return lower_encoded_table(site, write, schedule);
  if (write.rows_per_file > 0 || is_gzip_path(write.path))
    return lower_packed_table(site, write, schedule);
  schedule.add<WriteTableStep>(site, write);
}

}  // namespace tilewave::detail
