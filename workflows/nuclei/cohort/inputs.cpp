#include "tilewave/workflows/nuclei/cohort/inputs.hpp"

#include <fmt/core.h>

#include <set>

#include "tilewave/io/files/file.hpp"
#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/format.hpp"
#include "tilewave/io/text/user_files.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;
using Kind = UnusedInput::Kind;

bool is_list(const fs::path& path) {
  static const std::set<std::string> extensions{".txt", ".csv", ".tsv", ".list", ".lst"};
  return extensions.contains(extension_of(path)) && !is_folder(path);
}

/// A link under another name is a slide of that name.
std::pair<fs::path, fs::path> key_of(const fs::path& file) {
  return {resolved(file), file.filename()};
}

class Gatherer {
 public:
  Gatherer(const fs::path& directory, const CohortOptions& options)
      : cohort_{directory}, options_(options) {}

  void add(const fs::path& input) {
    if (!is_list(input)) return add_path({input}, {});
    cohort_.sources.push_back(input);
    for (const ListedInput& row : read_list(input)) {
      if (row.fault.empty()) {
        add_path({.input = row.path,
                  .mpp = row.mpp,
                  .roi = row.roi,
                  .columns = row.columns,
                  .labels = row.labels},
                 input);
      } else {
        cohort_.unused.push_back(
            {row.path.empty() ? input : row.path, Kind::failed, row.fault, input});
      }
    }
  }

  Cohort finish() {
    for (const Candidate& candidate : candidates_) {
      const auto owner = owners_.find(key_of(candidate.slide.input));
      if (owner == owners_.end() || owner->second == candidate.slide.input) {
        add_scenes(candidate);
      } else if (!candidate.was_found) {
        cohort_.unused.push_back({candidate.slide.input, Kind::passed_over,
                                  "it is read as a part of the slide " + owner->second.string(),
                                  candidate.source});
      }
    }
    return std::move(cohort_);
  }

 private:
  struct Candidate {
    CohortSlide slide;
    fs::path source;
    bool was_found = false;  ///< In a folder, and not named.
  };

  void add_path(CohortSlide slide, const fs::path& source) {
    // A shell completes a directory's name with a slash.
    if (is_zarr(slide.input) && !slide.input.has_filename())
      slide.input = slide.input.parent_path();
    if (!is_folder(slide.input)) return add_file({slide, source});
    const std::size_t before = files_met_;
    visited_.clear();
    add_folder(slide, slide.input);
    if (files_met_ > before) return;
    cohort_.unused.push_back(
        {slide.input, Kind::failed,
         "no slide or picture lies directly in this directory; name the files, or give --recursive",
         source});
  }

  void add_file(const Candidate& candidate) {
    const CohortSlide& slide = candidate.slide;
    ++files_met_;
    const auto [place, is_new] = places_.try_emplace(key_of(slide.input), candidates_.size());
    if (is_new) {
      candidates_.push_back(candidate);
      if (owners_.contains(place->first) || is_zarr(slide.input)) return;
      const std::vector<fs::path> parts = parts_.of(slide.input);
      for (const fs::path& part : parts.size() > 1 ? parts : std::vector<fs::path>())
        owners_.try_emplace(key_of(part), slide.input);
      return;
    }
    CohortSlide& first = candidates_[place->second].slide;
    const auto details = [](const CohortSlide& each) {
      return std::tie(each.mpp, each.roi, each.columns, each.labels);
    };
    if (details(slide) == details(first) || details(slide) == details({})) return;
    if (details(first) == details({})) {
      std::tie(first.mpp, first.roi, first.columns, first.labels) = details(slide);
      return;
    }
    cohort_.unused.push_back(
        {slide.input, Kind::failed,
         "it is listed again with other values; list it once, or a link to it under another name",
         candidate.source});
  }

  std::vector<fs::path> entries_of(const fs::path& folder, const fs::path& source) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
      entries.push_back(entry.path());
    if (error) {
      cohort_.unused.push_back(
          {folder, Kind::failed,
           fmt::format("cannot list the directory ({}); check its permissions", error.message()),
           source});
    }
    std::sort(entries.begin(), entries.end());
    return entries;
  }

  bool is_own_output(const fs::path& entry) const {
    const fs::path name = entry.filename();
    if (name.string().starts_with(".tilewave-") || resolved(entry) == resolved(cohort_.directory))
      return true;
    if (resolved(entry.parent_path()) != resolved(cohort_.directory)) return false;
    return std::count(cohort_file_names.begin(), cohort_file_names.end(), name) > 0 ||
           !read_record(entry).is_null();
  }

  void add_folder(CohortSlide slide, const fs::path& source) {
    if (!visited_.insert(resolved(slide.input)).second) return;
    cohort_.sources.push_back(slide.input);
    std::vector<fs::path> others;
    for (const fs::path& entry : entries_of(slide.input, source)) {
      slide.input = entry;
      if (!entry.filename().string().starts_with('.') && !is_folder(entry) &&
          seems_a_slide(entry)) {
        add_file({slide, source, true});
      } else if (!is_own_output(entry)) {
        others.push_back(entry);
      }
    }
    // Only now is it known which of them belong to slides.
    for (const fs::path& entry : others) {
      slide.input = entry;
      const bool is_hidden = entry.filename().string().starts_with('.');
      if (is_folder(entry) && !is_hidden) {
        add_subfolder(slide, source);
      } else if (!owners_.contains(key_of(entry))) {
        cohort_.unused.push_back({entry, Kind::passed_over,
                                  is_hidden ? "it is hidden" : "it is no slide or picture",
                                  source});
      }
    }
  }

  void add_subfolder(const CohortSlide& slide, const fs::path& source) {
    const fs::path& folder = slide.input;
    if (owners_.contains(key_of(folder / "Slidedat.ini"))) return;
    if (!read_record(folder).is_null()) {
      cohort_.unused.push_back({folder, Kind::passed_over, "it holds results of Tilewave", source});
    } else if (options_.recursive || holds_dicom_slide(folder)) {
      add_folder(slide, source);
    } else {
      cohort_.unused.push_back(
          {folder, Kind::subfolder, "it is a subfolder; name it too, or give --recursive", source});
    }
  }

  void add_scenes(const Candidate& candidate) {
    int scenes = 1;
    try {
      scenes = count_scenes(candidate.slide.input);
    } catch (const Error&) {
      // It fails again in its turn.
    }
    for (int scene = options_.scene.value_or(1); scene <= options_.scene.value_or(scenes);
         ++scene) {
      CohortSlide& slide = cohort_.slides.emplace_back(candidate.slide);
      if (scenes > 1 || scene > 1) slide.scene = scene;
    }
  }

  Cohort cohort_;
  CohortOptions options_;
  SlideParts parts_;
  std::vector<Candidate> candidates_;
  std::size_t files_met_ = 0;
  std::map<std::pair<fs::path, fs::path>, std::size_t> places_;
  std::map<std::pair<fs::path, fs::path>, fs::path>
      owners_;  ///< The slide of which a file is a part.
  std::set<fs::path> visited_;
};

}  // namespace

Cohort gather_inputs(const std::vector<fs::path>& inputs, const fs::path& directory,
                     const CohortOptions& options) {
  Gatherer gatherer(directory, options);
  for (const fs::path& input : inputs) gatherer.add(input);
  return gatherer.finish();
}

}  // namespace tilewave::detail
