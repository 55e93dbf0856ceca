#pragma once

#include "tilewave/core/objects/object_list.hpp"
#include "tilewave/graph/execution/step.hpp"

namespace tilewave::detail {

/// What the writers of tables share. Rows must be in raster order, so they are merged by bands.
/// A few bands at a time are turned into text. Prefix sums then tell each
/// band its ids and its place in the file.
class TableStep : public Step {
 public:
  TableStep(const Site& where, const WriteTable& write);

  void finish() final;
  Task main_task(Index tile) const final { return task_for(tile, "text"); }

 protected:
  /// The rows of a band, as text without ids.
  struct Band {
    int rank;  ///< The one that is to write it.
    Index first_id;
    Index rows = 0;
    Index bytes = 0;
    std::vector<DatumPtr> texts;

    /// Makes a task that gets the texts, and lets go of them.
    Task task(const std::string& name, std::vector<Input>& inputs);
  };
  using Row = std::pair<RasterKey, std::string_view>;

  static std::vector<Row> sorted_rows(TaskContext& context, const std::vector<Input>& inputs);
  void append_row(Index id, const Row& row, std::string& text) const {
    text.append(format.before_id).append(std::to_string(id)).append(row.second);
  }

  virtual void write_bands(std::span<Band> bands) = 0;
  virtual void write_ends() = 0;

  const TableSink& format;

 private:
  struct Waiting {
    DatumPtr objects;  ///< Null unless the format needs them.
    DatumPtr values;
  };

  void submit(Index tile, const std::vector<Window>& windows) final {
    waiting_[tile] = {windows.size() > 1 ? windows[0].tile().datum : nullptr,
                      windows.back().tile().datum};
  }
  std::vector<Band> to_text(Index first_band, Index end_band);
  DatumPtr submit_text(Index tile, std::span<Index> sizes);

  Index columns_;
  DatumSeries series_;
  std::vector<Waiting> waiting_;
  std::vector<Index> sizes_;
  Index rows_ = 0;
};

/// For a format with an encoder.
void lower_encoded_table(const Site& site, const WriteTable& write, Schedule& schedule);

/// For a table that is compressed, or split into parts.
void lower_packed_table(const Site& site, const WriteTable& write, Schedule& schedule);

}  // namespace tilewave::detail
