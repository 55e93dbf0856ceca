#include "tilewave/graph/lowering/components/component_tree.hpp"

#include "tilewave/graph/lowering/components/filter_draft.hpp"
#include "tilewave/graph/patterns/component_filter.hpp"

namespace tilewave::detail {
namespace {

constexpr Index block_side = 4;

void store(TaskContext& context, Output output, const Summary& summary) {
  context.store(output, summary.components, summary.sides[0], summary.sides[1], summary.sides[2],
                summary.sides[3]);
}

/// Of a tile that is all one component.
Summary summary_of_whole(const Box& tile, bool is_seeded) {
  const auto [left, top, right, bottom] =
      std::array{static_cast<std::int32_t>(tile.begin.x), static_cast<std::int32_t>(tile.begin.y),
                 static_cast<std::int32_t>(tile.end.x), static_cast<std::int32_t>(tile.end.y)};
  Summary summary{
      {{tile.size().pixels(), raster_key(tile.begin), left, right, bottom, is_seeded ? 1 : 0}}};
  for (const Side side : {top_side, bottom_side}) summary.touch(side, {left, right, 0});
  for (const Side side : {left_side, right_side}) summary.touch(side, {top, bottom, 0});
  return summary;
}

/// The regions of one block, and a task on the rank of the first that has components.
struct Block {
  Block(Size regions, const std::vector<DatumPtr>& summaries, Index block, std::string codelet)
      : task(std::move(codelet), -1) {
    task.estimate.nanoseconds_per_byte = 2;
    const Box box = TileGrid(regions, block_side).box(block);
    columns = box.width();
    children = TileGrid(regions, 1).tiles_under(box);
    for (const Index child : children) {
      inputs.push_back(task.read(summaries[child]));
      if (is_empty() && summaries[child]) task.rank = summaries[child]->owner();
    }
  }

  bool is_empty() const { return task.rank < 0; }

  Task task;
  Index columns;
  std::vector<Index> children;
  std::vector<Input> inputs;
};

SummaryJoin join(TaskContext& context, const std::vector<Input>& inputs, Index columns,
                 Connectivity connectivity) {
  std::vector<Summary> children;
  children.reserve(inputs.size());
  for (const Input input : inputs) children.push_back(Summary::load(context.bytes(input)));
  return {std::move(children), columns, connectivity};
}

}  // namespace

ComponentTreeStep::ComponentTreeStep(const Site& where, bool value, Connectivity connectivity)
    : Step(where),
      value_(value),
      connectivity_(connectivity),
      series_(run.queue.new_series(grid.count())),
      summaries_(grid.count()),
      constants_(grid.count()) {}

ComponentTreeStep::ComponentTreeStep(const Site& where, const ComponentFilter& filter)
    : ComponentTreeStep(where, filter.of_set_pixels, filter.connectivity) {
  filter_ = &filter;
  draft_series_ = run.queue.new_series(grid.count());
  drafts_.resize(grid.count());
}

ComponentSource ComponentTreeStep::source_in(const std::vector<TaskWindow>& inputs,
                                             TaskContext& context) const {
  return {inputs[0].view(context), inputs.size() > 1 ? inputs[1].view(context) : ConstView{},
          value_, connectivity_};
}

void ComponentTreeStep::submit(Index tile, const std::vector<Window>& windows) {
  if (const auto mask = windows[0].constant()) constants_[tile] = !mask->is_zero();
  if (constants_[tile] == !value_) return;
  Task task = task_for(tile, "summarise");
  summaries_[tile] = series_.make(tile, task.rank);
  const std::optional<Pixel> seeds = windows.back().constant();
  if (constants_[tile] && seeds) {
    task.variant += ", constant";
    task.has_cuda = false;
    task.estimate.nanoseconds = 0;
    task.body = [box = grid.box(tile), is_seeded = windows.size() > 1 && !seeds->is_zero(),
                 output = task.write(summaries_[tile])](TaskContext& context) {
      store(context, output, summary_of_whole(box, is_seeded));
    };
  } else {
    std::optional<Output> draft;
    if (filter_ != nullptr && !constants_[tile])
      draft = task.write(drafts_[tile] = draft_series_.make(tile, task.rank));
    task.body = [this, draft, inputs = read_windows(task, windows),
                 output = task.write(summaries_[tile])](TaskContext& context) {
      summarise(source_in(inputs, context), context, output, draft);
    };
  }
  run.queue.submit(std::move(task));
}

void ComponentTreeStep::summarise(const ComponentSource& source, TaskContext& context,
                                  Output summary, std::optional<Output> draft) const {
  FilterDraft made;
  if (draft && context.processor().gpu == nullptr) {
    const TileComponents components = components_of(source, context.processor());
    store(context, summary, components.summary());
    made = FilterDraft::make(*filter_, source.mask, components, context.scratch());
  } else {
    store(context, summary, summary_of(source, context.processor()));
  }
  if (draft) context.store(*draft, made.pixels, made.open_runs, made.presumed);
}

void ComponentTreeStep::finish() {
  std::vector<Level> levels;
  levels.push_back({grid.tiles(), std::move(summaries_)});
  while (levels.back().summaries.size() > 1) levels.push_back(join_level(levels.back()));
  // The summary of the whole image starts with its own verdicts.
  verdicts_ = levels.back().summaries;
  for (levels.pop_back(); !levels.empty(); levels.pop_back()) {
    verdicts_ = split_level(levels.back(), verdicts_);
  }
}

ComponentTreeStep::Level ComponentTreeStep::join_level(const Level& below) {
  Level level{TileGrid(below.regions, block_side).tiles()};
  level.summaries.resize(level.regions.pixels());
  const DatumSeries series = run.queue.new_series(level.regions.pixels());
  for (Index index = 0; index < level.regions.pixels(); ++index) {
    Block block(below.regions, below.summaries, index, site.node.name + ": join seams");
    if (block.is_empty()) continue;
    level.summaries[index] = series.make(index, block.task.rank);
    block.task.body = [this, inputs = block.inputs, columns = block.columns,
                       output = block.task.write(level.summaries[index])](TaskContext& context) {
      store(context, output, join(context, inputs, columns, connectivity_).summary());
    };
    run.queue.submit(std::move(block.task));
  }
  return level;
}

std::vector<DatumPtr> ComponentTreeStep::split_level(const Level& below,
                                                     const std::vector<DatumPtr>& verdicts) {
  std::vector<DatumPtr> split(below.summaries.size());
  const DatumSeries series = run.queue.new_series(std::ssize(split));
  for (Index index = 0; index < std::ssize(verdicts); ++index) {
    Block block(below.regions, below.summaries, index, site.node.name + ": join seams");
    if (block.is_empty()) continue;
    std::vector<std::pair<Index, Output>> outputs;
    for (Index place = 0; place < std::ssize(block.children); ++place) {
      const Index child = block.children[place];
      if (!below.summaries[child]) continue;
      split[child] = series.make(child, block.task.rank);
      outputs.emplace_back(place, block.task.write(split[child]));
    }
    block.task.body = [this, inputs = block.inputs, columns = block.columns, outputs,
                       above = block.task.read(verdicts[index])](TaskContext& context) {
      SummaryJoin joined = join(context, inputs, columns, connectivity_);
      joined.complete(SectionReader(context.bytes(above)).next<ComponentFacts>());
      for (const auto& [place, output] : outputs) context.store(output, joined.verdicts_for(place));
    };
    run.queue.submit(std::move(block.task));
  }
  return split;
}

}  // namespace tilewave::detail
