#include "tilewave/workflows/nuclei/results.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>

#include "tilewave/core/files/leftovers.hpp"
#include "tilewave/io/files/directory_lock.hpp"
#include "tilewave/io/files/file.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

/// If one cannot be moved, those before it are moved back.
void move_all(const std::vector<std::pair<fs::path, fs::path>>& moves) {
  for (std::size_t done = 0; done < moves.size(); ++done) {
    if (rename(moves[done].first.c_str(), moves[done].second.c_str()) == 0) continue;
    const std::string cause = fmt::format("cannot write ({})", system_cause());
    for (std::size_t back = done; back-- > 0;)
      rename(moves[back].second.c_str(), moves[back].first.c_str());
    fail_on(moves[done].second, cause, "choose a directory that you can write to");
  }
}

fs::path new_folder_for_earlier(const fs::path& directory) {
  for (Index number = 1;; ++number) {
    fs::path folder = directory / fmt::format("earlier-{}", number);
    std::error_code ignored;
    if (!exists(symlink_status(folder, ignored)) && create_directory(folder)) return folder;
  }
}

}  // namespace

PendingResults::PendingResults(const fs::path& destination) : destination_(destination) {
  // A directory that is there may be a link to another disk, or lie in one that is read-only.
  std::error_code ignored;
  const fs::path parent = exists(destination, ignored) || !destination.has_filename()
                              ? destination
                              : destination.parent_path();
  if (!parent.empty()) parent_.create(parent);
  hidden_ = temporary_name_in(parent, ".partial");
  cleanup_.emplace(hidden_);
  if (mkdir(hidden_.c_str(), 0777) != 0)
    fail_on(destination, fmt::format("cannot write ({})", system_cause()),
            "choose a directory that you can write to");
}

void PendingResults::publish(Record& record, const std::vector<std::string>& files,
                             const NextDirectory& next, NucleiResult& result) {
  for (const std::string& name : files) record.add_file(hidden_ / name);
  result.report_json = record.save(hidden_);
  for (result.directory = destination_;; result.directory = next()) {
    const fs::path& directory = result.directory;
    // Of two commands, only one can give a directory its name.
    if (!exists(directory) && rename(hidden_.c_str(), directory.c_str()) == 0) return;
    if (next && is_regular_file(directory)) continue;
    const DirectoryLock lock(directory);
    const Json earlier = read_record(directory);
    if (!next || earlier.is_null() || record.identity().is_slide_of(earlier))
      return merge_into(directory, record, files, result);
  }
}

void PendingResults::merge_into(const fs::path& directory, Record& record,
                                const std::vector<std::string>& files, NucleiResult& result) {
  Json earlier = read_record(directory);
  const bool is_repeated = record.has_results_of(earlier);
  record.inherit_columns(earlier);
  const std::set<std::string> written(files.begin(), files.end());
  const bool has_outlines = std::any_of(files.begin(), files.end(), is_outlines_name);
  std::vector<std::string> stale;
  for (const std::string& name : results_in(directory)) {
    std::error_code ignored;
    const bool matches =
        is_repeated &&
        (name == report_name || earlier["files"][name] == file_size(directory / name, ignored));
    if (matches && written.contains(name)) continue;
    // Parts of another split would pass for this one's.
    if (matches && !(has_outlines && is_outlines_name(name))) {
      if (name != report_name) record.keep_file(directory / name, earlier);
    } else {
      stale.insert(name == report_name ? stale.begin() : stale.end(), name);
    }
  }
  result.report_json = record.save(hidden_);

  // The record goes first and comes last, so that none ever stands beside other results.
  std::vector<std::pair<fs::path, fs::path>> moves;
  if (!stale.empty()) result.earlier_results = new_folder_for_earlier(directory);
  moves.reserve(stale.size() + files.size() + 1);
  for (const std::string& name : stale)
    moves.emplace_back(directory / name, result.earlier_results / name);
  for (const std::string& name : files) {
    if (name != report_name) moves.emplace_back(hidden_ / name, directory / name);
  }
  moves.emplace_back(hidden_ / report_name, directory / report_name);
  move_all(moves);
}

}  // namespace tilewave::detail
