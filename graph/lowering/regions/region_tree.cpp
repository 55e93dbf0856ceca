#include "tilewave/graph/lowering/regions/region_tree.hpp"
#include "tilewave/graph/patterns/merge_tree.hpp"

#include <utility>

namespace tilewave::detail {
namespace {

constexpr PixelFormat label_format{SampleType::int32, 1};
constexpr double nanoseconds_per_byte_of_facts = 1.5;

void store_bytes(TaskContext& context, Output output, const std::vector<std::byte>& bytes) {
  std::copy(bytes.begin(), bytes.end(), context.resize(output, std::ssize(bytes)).begin());
}

/// The two by two parts of a block, with -1 for those that lie beyond the image.
std::array<Index, 4> parts_of(Index block, Size below) {
  const TileGrid parts(below, 1);
  const Point corner = TileGrid(below, 2).box(block).begin;
  std::array<Index, 4> numbers{};
  for (int place = 0; place < 4; ++place) {
    const Point cell = corner + Point{place % 2, place / 2};
    numbers.at(place) = parts.bounds().holds(cell) ? parts.tile_in(cell) : -1;
  }
  return numbers;
}

}  // namespace

RegionTreeStep::RegionTreeStep(const Site& where, const MergeTree& tree)
    : Step(where),
      tiles(grid.count()),
      tree_(tree),
      // A region that is the whole image has no neighbour to join.
      min_size_(std::min(tree.min_size, grid.image_size().pixels())),
      regions_above_(grid.tiles().height + 1) {}

void RegionTreeStep::submit(Index tile, const std::vector<Window>& windows) {
  const Box box = grid.box(tile);
  Task sweep = task_for(tile);
  const DatumPtr labels = run.queue.new_datum(sweep.rank, label_format.bytes(box.size()));
  sweep.body = [this, box, input = TaskWindow(sweep, windows[0]),
                output = sweep.write(labels)](TaskContext& context) {
    const ConstView guide = input.view(context);
    run_kernel(tree_.cpu, tree_.cuda, context.processor(), {&guide, 1},
               View::packed(context.bytes(output).data(), box, label_format));
  };
  run.queue.submit(std::move(sweep));

  Task task = task_for(tile, "summarise");
  task.has_cuda = false;
  task.estimate.nanoseconds = 4 * static_cast<double>(box.size().pixels());
  tiles[tile].runs = run.queue.new_datum(task.rank);
  task.body = [this, box, input = task.read(labels), images = read_windows(task, windows),
               runs_output = task.write(tiles[tile].runs),
               outputs = renew(tile, task)](TaskContext& context) {
    RegionRuns runs;
    TileRegions regions = TileRegions::of_labels(
        ConstView::packed(context.bytes(input).data(), box, label_format), images[0].view(context),
        images[1].view(context), grid.bounds(), min_size_, runs, context.scratch());
    context.store(runs_output, runs.lengths, runs.pieces);
    pass_tile(regions, regions.parts, RegionPass::sweep, context, outputs);
  };
  run.queue.submit(std::move(task));
}

void RegionTreeStep::finish() {
  for (RegionPass pass = RegionPass::sweep; pass_through_tree(pass); pass = RegionPass::absorb) {
    for (const Index tile : run.placement(grid).order)
      submit_tile_pass(tile, task_on_facts(tile, "absorb"), RegionPass::absorb);
  }
  number();
  pass_through_tree(RegionPass::number);
}

Task RegionTreeStep::task_on_facts(Index tile, const std::string& stage) const {
  Task task = task_for(tile, stage);
  task.has_cuda = false;
  task.estimate = {.nanoseconds_per_byte = nanoseconds_per_byte_of_facts};
  return task;
}

RegionTreeStep::TileOutputs RegionTreeStep::renew(Index tile, Task& task) {
  Tile& data = tiles[tile];
  data.state = run.queue.new_datum(task.rank);
  data.summary = run.queue.new_datum(task.rank);
  data.verdicts = nullptr;
  return {task.write(data.state), task.write(data.summary)};
}

void RegionTreeStep::submit_tile_pass(Index tile, Task task, RegionPass pass, Amend amend) {
  const Input state = task.read(tiles[tile].state);
  const Input verdicts = task.read(tiles[tile].verdicts);
  task.body = [this, pass, state, verdicts, amend = std::move(amend),
               outputs = renew(tile, task)](TaskContext& context) {
    TileRegions regions = TileRegions::load(context.bytes(state));
    const auto whole = regions.complete(SectionReader(context.bytes(verdicts)).next<RegionFacts>());
    if (amend) amend(context, regions, whole);
    pass_tile(regions, whole, pass, context, outputs);
  };
  run.queue.submit(std::move(task));
}

void RegionTreeStep::pass_tile(TileRegions& regions, const std::vector<RegionFacts>& whole,
                               RegionPass pass, TaskContext& context, TileOutputs outputs) {
  BlockRegions known(tree_, pass, min_size_);
  for (std::size_t part = 0; part < whole.size(); ++part)
    known.add(regions.parts[part], whole[part]);
  known.sides = regions.sides;
  if (pass == RegionPass::absorb) {
    for (const auto [from, to] : regions.contacts) known.offer(from, to);
  }
  BlockRegions::Outcome outcome = close(known, context, outputs.summary);
  regions.regroup(outcome.new_group, std::move(outcome.groups), min_size_);
  store_bytes(context, outputs.state, regions.bytes());
}

BlockRegions::Outcome RegionTreeStep::close(BlockRegions& known, TaskContext& context,
                                            Output summary) {
  BlockRegions::Outcome outcome = known.close();
  small_regions_ += std::count_if(
      outcome.groups.begin() + outcome.open, outcome.groups.end(),
      [this](const RegionFacts& group) { return group.region.guide.area < min_size_; });
  store_bytes(context, summary, known.summary());
  return outcome;
}

bool RegionTreeStep::pass_through_tree(RegionPass pass) {
  std::vector<Level> levels{{grid.tiles()}};
  for (Tile& tile : tiles) levels[0].summaries.push_back(std::move(tile.summary));
  while (levels.back().blocks.pixels() > 1) {
    Level above = join_level(levels.back(), pass);
    levels.back().summaries.clear();
    levels.push_back(std::move(above));
  }
  // The whole image has no open group.
  std::vector<DatumPtr> verdicts(1);
  for (; levels.size() > 1; levels.pop_back())
    verdicts = split_level(levels.back(), levels[levels.size() - 2].blocks, verdicts);
  for (Index tile = 0; tile < grid.count(); ++tile)
    tiles[tile].verdicts = std::move(verdicts[tile]);

  run.queue.barrier();
  Index small = small_regions_.exchange(0);
  run.ranks().sum({&small, 1});
  return small > 0;
}

RegionTreeStep::Level RegionTreeStep::join_level(const Level& below, RegionPass pass) {
  Level level{TileGrid(below.blocks, 2).tiles()};
  for (Index block = 0; block < level.blocks.pixels(); ++block) {
    const std::array<Index, 4> parts = parts_of(block, below.blocks);
    Task task(site.node.name + ": join seams", below.summaries[parts[0]]->owner());
    task.estimate.nanoseconds_per_byte = nanoseconds_per_byte_of_facts;
    std::array<Input, 4> inputs{};
    std::transform(parts.begin(), parts.end(), inputs.begin(), [&](Index part) {
      return part < 0 ? Input::none : task.read(below.summaries[part]);
    });
    const Output summary = task.write(level.summaries.emplace_back(run.queue.new_datum(task.rank)));
    const Output result = task.write(level.outcomes.emplace_back(run.queue.new_datum(task.rank)));
    task.body = [this, pass, inputs, summary, result](TaskContext& context) {
      std::array<ConstBytes, 4> summaries;
      std::transform(inputs.begin(), inputs.end(), summaries.begin(),
                     [&](Input input) { return context.bytes(input); });
      BlockRegions known(tree_, pass, min_size_);
      const std::array<Index, 5> starts = known.join(summaries);
      const BlockRegions::Outcome outcome = close(known, context, summary);
      context.store(result, starts, outcome.new_group, outcome.groups);
    };
    run.queue.submit(std::move(task));
  }
  return level;
}

std::vector<DatumPtr> RegionTreeStep::split_level(const Level& level, Size below,
                                                  const std::vector<DatumPtr>& verdicts) {
  std::vector<DatumPtr> split(below.pixels());
  for (Index block = 0; block < level.blocks.pixels(); ++block) {
    Task task(site.node.name + ": hand down", level.outcomes[block]->owner());
    task.estimate.nanoseconds_per_byte = nanoseconds_per_byte_of_facts / 4;
    std::vector<std::pair<int, Output>> outputs;
    const std::array<Index, 4> parts = parts_of(block, below);
    for (int place = 0; place < 4; ++place) {
      if (parts.at(place) < 0) continue;
      outputs.emplace_back(place,
                           task.write(split[parts.at(place)] = run.queue.new_datum(task.rank)));
    }
    task.body = [outputs, result = task.read(level.outcomes[block]),
                 above = task.read(verdicts[block])](TaskContext& context) {
      SectionReader outcome(context.bytes(result));
      const auto starts = outcome.next<Index>();
      const auto new_group = outcome.next<std::int32_t>();
      const auto groups = outcome.next<RegionFacts>();
      const auto open = SectionReader(context.bytes(above)).next<RegionFacts>();
      for (const auto& [place, output] : outputs) {
        std::vector<RegionFacts> facts;
        for (Index group = starts[place]; group < starts[place + 1]; ++group)
          facts.push_back((new_group[group] < std::ssize(open) ? open : groups)[new_group[group]]);
        context.store(output, facts);
      }
    };
    run.queue.submit(std::move(task));
  }
  return split;
}

}  // namespace tilewave::detail
