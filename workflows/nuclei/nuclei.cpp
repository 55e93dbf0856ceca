#include "tilewave/workflows/nuclei/nuclei.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "tilewave/tilewave.hpp"
#include "tilewave/workflows/nuclei/analysis.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/graph.hpp"
#include "tilewave/workflows/nuclei/report/html.hpp"
#include "tilewave/workflows/nuclei/report/page.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"
#include "tilewave/workflows/nuclei/report/signature.hpp"
#include "tilewave/workflows/nuclei/saved_plan.hpp"
#include "tilewave/workflows/nuclei/slide.hpp"
#include "tilewave/workflows/nuclei/study/places.hpp"
#include "tilewave/workflows/nuclei/survey/quality.hpp"
#include "tilewave/workflows/nuclei/survey/stains.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using namespace detail;

/// Beside the hidden directory. Only these methods are done with a tile before the slide's end.
std::optional<JournalOptions> journal_for(Runtime& runtime, const NucleiOptions& options,
                                          const std::optional<Record>& record,
                                          const fs::path& hidden) {
  const NucleiMethod method = options.chosen_method();
  if (method != NucleiMethod::learned && method != NucleiMethod::stain) return std::nullopt;
  std::string slide;
  std::string key;
  runtime.on_first_rank([&] {
    slide = fingerprint_of(record->identity().fingerprint() +
                           std::to_string(options.scene.value_or(1)));
    key = slide + record->json().at("parameters").dump();
  });
  return JournalOptions{
      hidden.parent_path() / (".tilewave-" + runtime.from_first_rank(slide) + ".journal"),
      runtime.from_first_rank(key), options.resume};
}

/// Adds to the record what stands for the slide and its classes, and saves the other tables.
void add_signatures(const NucleiGraph& graph, const Selection& selection, const Survey& survey,
                    const fs::path& directory, Record& record) {
  record.add("signature", signature_of(graph.summary.get(), survey.square_millimetres));
  if (graph.per_core)
    save_text(directory / per_core_name, per_core_table(selection.cores(), graph.per_core->get()));
  if (!graph.per_annotation) return;
  const AnnotationMap& map = *selection.annotations();
  record.add("classes", signatures_by_class(map, survey.annotated_areas, graph.per_class->get()));
  save_text(directory / per_annotation_name,
            per_annotation_table(map, survey.annotated_areas, graph.per_annotation->get()));
}

void add_hot_spot(const HotSpot& spot, Record& record) {
  record.add("signature", {{"hot_spot_positive_fraction", spot.positive_fraction},
                           {"hot_spot_nuclei", spot.nuclei},
                           {"hot_spot_x", spot.corner.x},
                           {"hot_spot_y", spot.corner.y},
                           {"hot_spot_width", spot.size.x},
                           {"hot_spot_height", spot.size.y}});
}

/// The files go to `directory`. Only the first rank has a record, which this completes.
NucleiResult analyse(Runtime& runtime, const OpenedSlide& opened, const Selection& selection,
                     const fs::path& directory, std::optional<Record>& record,
                     const std::function<void(std::string)>& save_dot) {
  const SourcePtr& source = opened.source;
  const NucleiOptions& options = opened.options;
  const fs::path& path = source->info().path;
  const ImageInfo full = Workflow().read(source, {.mpp = options.mpp}).info();
  SourcePtr target;
  runtime.on_every_rank([&] { target = open_target(options); });

  const double surveying = source->info().levels.size() > 1 ? 0.02 : 0.3;
  const Survey survey =
      survey_slide(runtime, opened, selection, for_stretch(options, 0, surveying).run);
  NucleiResult result{.warnings = opened.warnings};
  SecondStain second{};
  runtime.on_every_rank(
      [&] { second = choose_second_stain(path, survey.second_stain, options, result.warnings); });
  const NucleiGraph graph =
      build_nuclei_graph(opened, selection, survey, target, second, directory);
  if (!options.dot_file.empty()) {
    runtime.on_first_rank([&] { save_dot(graph.flow.to_dot(options.run)); });
  }

  RunOptions run = for_stretch(options, surveying, 1).run;
  if (!run.costs) run.costs = survey.costs;
  run.journal = journal_for(runtime, options, record, directory);
  runtime.on_every_rank([&] {
    if (!options.plan.empty())
      follow_saved_plan(options.plan, graph.working.size, runtime.ranks(), run);
  });
  result.report = runtime.run(graph.flow, run);
  result.report.include(survey.report);
  result.nuclei = graph.summary.get().rows;
  if (options.outputs.density) {
    write_density(runtime, graph.places->get(), full, selection.box(), options.outputs.density_um,
                  directory / density_name);
  }
  runtime.on_first_rank([&] {
    record->add_findings(survey.glow ? "fluorescence" : name_of(second), survey.glass,
                         result.warnings);
    record->add_results(full, graph.working, result.nuclei, result.report);
    add_signatures(graph, selection, survey, directory, *record);
    if (options.study.hot_spot_mm2 && second == SecondStain::dab)
      add_hot_spot(find_hot_spot(graph.places->get(), full, options.study), *record);
    for (const auto& [name, value] :
         judge_quality(survey, graph.sample ? graph.sample->get() : survey.sample, second))
      record->add("quality", {{name, value}});
    record->add("thumbnail", jpeg_in_base64(thumbnail_of(survey.overview)));
    if (graph.overlay) {
      save_picture(directory / overlay_name, graph.overlay->draw().view());
      save_text(directory / page_name,
                report_page(record->json(), graph.summary.get(), *graph.overlay));
    }
  });
  for (std::string& warning : result.warnings) warning.insert(0, path.string() + ": ");
  return result;
}

NucleiResult analyse_and_publish(Runtime& runtime, const OpenedSlide& slide,
                                 const fs::path& directory, std::optional<Record>& record,
                                 const NextDirectory& next) {
  const NucleiOptions& options = slide.options;
  const SourceInfo& file = slide.source->info();
  Selection selection;
  runtime.on_every_rank([&] { selection = Selection(file, options); });
  OutputDirectory beside;
  std::optional<PendingResults> pending;
  runtime.on_first_rank([&] {
    for (const fs::path& other : {options.dot_file, options.run.trace}) {
      if (other.has_parent_path() && resolved(other.parent_path()) == resolved(directory))
        beside.create(directory);
    }
    for (const std::string& name : nuclei_files(options.outputs, 0)) {
      if (fs::exists(directory)) check_writable(directory / name);
    }
    pending.emplace(directory);
  });
  const std::string hidden = runtime.from_first_rank(pending ? pending->hidden().string() : "");
  // Users know the files by the names that they are to get.
  const auto as_published = [&](std::string text) {
    boost::replace_all(text, hidden, directory.string());
    return text;
  };
  try {
    NucleiResult result = analyse(runtime, slide, selection, hidden, record, [&](std::string dot) {
      save_text(options.dot_file, as_published(std::move(dot)));
    });
    runtime.on_first_rank([&] {
      std::vector<std::string> files = nuclei_files(options.outputs, result.nuclei);
      if (!selection.cores().empty()) files.emplace_back(per_core_name);
      if (selection.annotations()) files.emplace_back(per_annotation_name);
      pending->publish(*record, files, next, result);
    });
    result.report_json = runtime.from_first_rank(result.report_json);
    result.directory = runtime.from_first_rank(result.directory);
    result.earlier_results = runtime.from_first_rank(result.earlier_results);
    return result;
  } catch (const UsageError& error) {
    throw UsageError(as_published(error.what()));
  } catch (const Error& error) {
    throw Error(as_published(error.what()));
  }
}

}  // namespace

NucleiResult detail::analyse_slide(Runtime& runtime, const fs::path& slide,
                                   const fs::path& directory, const NucleiOptions& options,
                                   const NextDirectory& next) {
  OpenedSlide opened;
  runtime.on_every_rank([&] {
    check_options(options);
    opened = open_slide(slide, options);
  });
  std::optional<Record> record;
  std::string finished;
  runtime.on_first_rank([&] {
    check_inputs_survive(inputs_of(slide, options), outputs_in(directory, options));
    record.emplace(opened.source->info(), opened.options);
    if (options.resume && record->is_finished_in(directory)) finished = record->refresh(directory);
  });
  finished = runtime.from_first_rank(finished);
  if (finished.empty()) {
    opened.labels = import_labels(runtime, opened);
    return analyse_and_publish(runtime, opened, directory, record, next);
  }
  return {.nuclei = Json::parse(finished).at("nuclei"),
          .was_finished = true,
          .report_json = finished,
          .directory = directory};
}

NucleiResult analyse_nuclei(Runtime& runtime, const fs::path& slide, const fs::path& directory,
                            const NucleiOptions& options) {
  return analyse_slide(runtime, slide, directory, options, nullptr);
}

}  // namespace tilewave
