#include <utility>
#include "tilewave/graph/lowering/sinks/table_step.hpp"

namespace tilewave::detail {
namespace {

/// The first rank hands all rows to the format's encoder, in their order.
class EncodedTableStep final : public TableStep {
 public:
  EncodedTableStep(const Site& where, const WriteTable& write)
      : TableStep(where, write),
        file_(run.open_output(write.path)),
        encoder_(format.make_encoder([this](std::string_view bytes) {
          file_.write(offset_, bytes);
          offset_ += std::ssize(bytes);
        })) {}

 private:
  void write_bands(std::span<Band> bands) override {
    // The last task of a batch is waited for with the next batch's text, and so runs beside that.
    constexpr Index most_bytes = 64 << 20;
    Band gathered{.rank = 0};
    for (Band& band : bands) {
      gathered.rows += band.rows;
      gathered.bytes += band.bytes;
      std::move(band.texts.begin(), band.texts.end(), std::back_inserter(gathered.texts));
      const bool is_last = &band == &bands.back();
      if (gathered.bytes < most_bytes && !is_last) continue;
      submit_encoding(std::exchange(gathered, {.rank = 0}));
      if (!is_last) run.queue.barrier();
    }
  }

  void submit_encoding(Band band) {
    std::vector<Input> inputs;
    Task task = band.task("write: encode", inputs);
    task.body = [this, inputs](TaskContext& context) {
      for (const Row& row : sorted_rows(context, inputs)) encoder_.add(row.second);
    };
    run.queue.submit(std::move(task));
  }

  void write_ends() override {
    run.queue.barrier();
    run.on_first_rank(encoder_.finish);
  }

  const OutputFile& file_;
  Index offset_ = 0;
  RowEncoder encoder_;
};

}  // namespace

void lower_encoded_table(const Site& site, const WriteTable& write, Schedule& schedule) {
  schedule.add<EncodedTableStep>(site, write);
}

}  // namespace tilewave::detail
