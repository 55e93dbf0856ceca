#include "tilewave/graph/workflow.hpp"

#include <fmt/core.h>

#include "tilewave/graph/dag.hpp"
#include "tilewave/graph/planner/plan.hpp"
#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/gzip.hpp"
#include "tilewave/io/limits.hpp"

namespace tilewave {
namespace {

using detail::NodeAccess;
using detail::NodeData;

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  if (a.empty() || b.empty()) return false;
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored) ||
         std::filesystem::absolute(a, ignored).lexically_normal() ==
             std::filesystem::absolute(b, ignored).lexically_normal();
}

NodeData sink(std::string name, std::string details, const Node& input, double cost,
              Pattern pattern, std::filesystem::path written = {}) {
  return {std::move(name),    std::move(details), input.kind(), input.info(), cost,
          std::move(pattern), std::move(written)};
}

TableSummary summary_of_nothing(const Table& table) {
  TableSummary empty;
  for (const std::string& name : table.columns()) empty.columns.push_back({name});
  return empty;
}

}  // namespace

Workflow::Workflow() : dag_(std::make_shared<detail::Dag>()) {}

void Workflow::check_unused(const std::filesystem::path& path, bool for_writing) const {
  for (int id = 0; id < dag_->size(); ++id) {
    const auto* read = dag_->node(id).read();
    if (is_same_file(path, dag_->node(id).written) ||
        (for_writing && read != nullptr && is_same_file(path, read->source->info().path))) {
      throw UsageError(fmt::format("{}: an output would replace {}; choose another name",
                                   path.string(),
                                   for_writing && read == nullptr ? "another output" : "an input"));
    }
  }
}

Image Workflow::read(const std::filesystem::path& path, const ReadOptions& options) {
  for (int id = 0; id < dag_->size(); ++id) {
    const auto* earlier = dag_->node(id).read();
    if (earlier != nullptr && earlier->opened == options.open &&
        is_same_file(path, earlier->source->info().path)) {
      return read(earlier->source, options, options.open);
    }
  }
  return read(open_image(path, options.open), options, options.open);
}

Image Workflow::read(const SourcePtr& source, const ReadOptions& options) {
  return read(source, options, std::nullopt);
}

Image Workflow::read(const SourcePtr& source, const ReadOptions& options,
                     const std::optional<OpenOptions>& opened) {
  if (!source || source->info().levels.empty()) throw UsageError("read: the source has no image");
  const SourceInfo& file = source->info();
  const std::string name = file.path.empty() ? file.kind : file.path.filename().string();
  check_unused(file.path, false);
  if (options.level < 0 || options.level >= std::ssize(file.levels)) {
    throw UsageError(fmt::format("{}: there is no level {}; the last is {}", name, options.level,
                                 file.levels.size() - 1));
  }
  const ImageInfo& level = file.levels[options.level];
  detail::check_dimensions(name, level.size, level.format.channels);
  NodeData node{
      .name = "read",
      .details = options.level == 0 ? name : fmt::format("{} level={}", name, options.level),
      .info = level,
      .cost = detail::Read::cost,
      .pattern = detail::Read{source, options.level, opened}};
  if (options.mpp) {
    if (!(*options.mpp > 0 && std::isfinite(*options.mpp))) {
      throw UsageError(fmt::format("{}: mpp must be above 0, not {}", name, *options.mpp));
    }
    const PerAxis mpp{*options.mpp * node.info.scale.x, *options.mpp * node.info.scale.y};
    if (auto& orientation = node.info.orientation; orientation && node.info.mpp) {
      orientation->to_world =
          orientation->to_world *
          Affine::scaling({mpp.x / node.info.mpp->x, mpp.y / node.info.mpp->y, 1});
    }
    node.info.mpp = mpp;
    node.details += fmt::format(" mpp={}", *options.mpp);
  }
  if (const std::optional<ImageInfo>& place = options.place) {
    if (place->size != level.size)
      throw UsageError(fmt::format("{}: it has {} pixels, but its place {}", name,
                                   to_string(level.size), to_string(place->size)));
    node.info = place->with_format(level.format);
    node.info.channel_names = level.channel_names;
    const PerAxis mpp = place->mpp.value_or(PerAxis());
    node.details +=
        fmt::format(" at {},{} by {},{} of {},{},{}", place->origin.x, place->origin.y,
                    place->scale.x, place->scale.y, mpp.x, mpp.y, place->slice_spacing.value_or(0));
  }
  return Image(NodeAccess::add(dag_, std::move(node), {}, source));
}

void Workflow::write(const Image& image, std::filesystem::path path, const ImageOptions& options) {
  if (!path.has_filename() && extension_of(path.parent_path()) == ".zarr")
    path = path.parent_path();
  check_unused(path, true);
  const detail::WriteImage write{path, image_sink_for(path, image.info(), options)};
  NodeAccess::add(dag_, sink("write", path.string(), image, 6, write, path), {image}, nullptr);
}

void Workflow::write(const Table& table, const std::filesystem::path& path,
                     const TableOptions& options) {
  if (options.rows_per_file < 0) throw UsageError(path.string() + ": rows_per_file is negative");
  check_unused(path, true);
  const Node subject = detail::subject_of(table);
  TableLayout layout{table.column_info(),
                     {},
                     table.info(),
                     subject.kind() == NodeKind::objects && table.info().size.depth == 1};
  layout.texts.resize(layout.columns.size());
  for (const auto& [name, texts] : options.texts)
    layout.texts[layout.columns.place_of(name)] = texts;
  const TableSink format = table_sink_for(path, layout);
  if (format.needs_objects && !layout.has_outlines) {
    throw UsageError(
        path.string() +
        ": regions have no outlines, nor have objects in a volume; write their table as .csv");
  }
  if (format.make_encoder && (options.rows_per_file > 0 || detail::is_gzip_path(path)))
    throw UsageError(path.string() + ": only files of text can be split, or compressed by gzip");
  std::vector<Node> inputs{table};
  if (format.needs_objects) inputs.insert(inputs.begin(), subject);
  NodeAccess::add(
      dag_,
      sink("write", path.string(), table, 3,
           detail::WriteTable{path, format, std::ssize(table.columns()), options.rows_per_file},
           path),
      inputs, nullptr);
}

Result<Raster> Workflow::collect(const Image& image) {
  Result<Raster> result;
  NodeAccess::add(dag_, sink("collect", "", image, 0.2, detail::CollectImage{result.value_}),
                  {image}, result.value_);
  return result;
}

void Workflow::collect_into(const Image& image, const View& target) {
  detail::check_view(target);
  if (target.box.size() != image.size() || target.format != image.format()) {
    throw UsageError(
        fmt::format("collect_into: the view has {} pixels of {}, but the image {} of {}",
                    to_string(target.box.size()), to_string(target.format), to_string(image.size()),
                    to_string(image.format())));
  }
  const auto result = std::make_shared<std::optional<Raster>>();
  NodeAccess::add(
      dag_, sink("collect", "", image, 0.2, detail::CollectImage{result, target.placed_at({})}),
      {image}, result);
}

Result<std::vector<double>> Workflow::collect(const Statistic& statistic) {
  Result<std::vector<double>> result;
  NodeAccess::add(dag_, sink("collect", "", statistic, 0, detail::CollectStatistic{result.value_}),
                  {statistic}, result.value_);
  return result;
}

Result<TableSummary> Workflow::summarise(const Table& table) {
  if (table.columns().empty()) throw UsageError("summarise: the table has no columns");
  Result<TableSummary> result;
  const auto take = [value = result.value_,
                     empty = summary_of_nothing(table)](std::map<Index, TableSummary> found) {
    found.try_emplace(0, empty);
    *value = std::move(found.at(0));
  };
  NodeAccess::add(dag_, sink("summarise", "", table, 0.1, detail::Summarise{take, table.columns()}),
                  {table}, result.value_);
  return result;
}

Result<std::vector<TableSummary>> Workflow::summarise_groups(const Table& table,
                                                             const std::string& key, Index groups) {
  const std::vector<std::string>& columns = table.columns();
  const Index place = std::find(columns.begin(), columns.end(), key) - columns.begin();
  if (place == std::ssize(columns))
    throw UsageError("summarise_groups: the table has no column " + key);
  if (groups < 1 || groups > 100'000)
    throw UsageError("summarise_groups: takes 1 to 100000 groups");
  Result<std::vector<TableSummary>> result;
  const auto take = [value = result.value_, groups, empty = summary_of_nothing(table)](
                        const std::map<Index, TableSummary>& found) {
    std::vector<TableSummary>& all = value->emplace();
    for (Index group = 1; group <= groups; ++group)
      all.push_back(found.contains(group) ? found.at(group) : empty);
  };
  NodeAccess::add(
      dag_, sink("summarise", "by " + key, table, 0.1, detail::Summarise{take, columns, place}),
      {table}, result.value_);
  return result;
}

Result<std::map<Index, TableSummary>> Workflow::summarise_by(const Table& table,
                                                             const Column& key) {
  if (key.info().type == ColumnType::real)
    throw UsageError(fmt::format("summarise_by: {} has real numbers; compare it, or take its floor",
                                 key.info().name));
  const Table keyed = join(table, tabulate({key}));
  Result<std::map<Index, TableSummary>> result;
  const auto take = [value = result.value_](std::map<Index, TableSummary> found) {
    for (auto& [group, summary] : found) summary.columns.pop_back();
    *value = std::move(found);
  };
  NodeAccess::add(dag_,
                  sink("summarise", "by " + key.info().name, keyed, 0.1,
                       detail::Summarise{take, keyed.columns(), std::ssize(table.columns())}),
                  {keyed}, result.value_);
  return result;
}

Result<Rows> Workflow::collect(const Table& table) {
  Result<Rows> result;
  NodeAccess::add(dag_, sink("collect", "", table, 0.05, detail::CollectRows{result.value_}),
                  {table}, result.value_);
  return result;
}

const ColumnSummary& TableSummary::operator[](const std::string& name) const {
  Columns names;
  for (const ColumnSummary& column : columns) names.emplace_back(column.name);
  return columns[names.place_of(name)];
}

void Workflow::forget_outputs() { dag_->forget_sinks(); }

std::string Workflow::to_dot(const RunOptions& options) const {
  return detail::to_dot(detail::make_plan(*dag_, options.ghost));
}

}  // namespace tilewave
