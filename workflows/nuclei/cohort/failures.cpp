#include "tilewave/workflows/nuclei/cohort/failures.hpp"

#include <fmt/core.h>

#include <set>

#include "tilewave/io/csv/csv.hpp"
#include "tilewave/io/files/directory_lock.hpp"
#include "tilewave/io/files/save.hpp"
#include "tilewave/io/text/sheet.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/workflows/nuclei/files.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t key_length = 10;

/// Stands for a path from any current directory, without giving it away.
std::string key_of(const fs::path& input, const Cohort& cohort, std::optional<int> scene = {}) {
  const fs::path way = (absolute(input.empty() ? "." : input) / "")
                           .lexically_normal()
                           .lexically_relative(absolute(cohort.directory).lexically_normal());
  return fingerprint_of(fmt::format("{}\n{}", way.string(), scene.value_or(0)))
      .substr(0, key_length);
}

std::string line_of(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& cell : cells)
    line += csv_field(as_utf8(cell)) + (&cell != &cells.back() ? ',' : '\n');
  return line;
}

bool is_header(const SheetRow& row) { return row.cell(0) == "path" && row.cell(3) == "key"; }

/// The lines of earlier commands, but for the inputs, folders and lists that this one has tried
/// again.
std::set<std::string> lines_to_keep(const fs::path& file, const Cohort& cohort) {
  if (!exists(file)) return {};
  const std::optional<Sheet> earlier = find_sheet(file, read_text(file), is_header);
  if (!earlier)
    throw Error(file.string() + ": it is not Tilewave's table of failures; move it away");
  std::set<std::string> tried;
  for (const CohortSlide& slide : cohort.slides) {
    for (const auto scene : {slide.scene, {}}) tried.insert(key_of(slide.input, cohort, scene));
  }
  for (const fs::path& source : cohort.sources) tried.insert(key_of(source, cohort));
  std::set<std::string> lines;
  for (const SheetRow& row : earlier->rows) {
    const std::string key(row.cell(3));
    const std::string source = key.substr(key.find('-') + 1);
    if (!tried.contains(key.substr(0, key_length)) && !tried.contains(source))
      lines.insert(line_of(row.cells));
  }
  return lines;
}

}  // namespace

std::vector<Failure> read_failures(const fs::path& directory) {
  const fs::path file = directory / failures_name;
  std::vector<Failure> all;
  try {
    for (const SheetRow& row :
         find_sheet(file, read_text(file), is_header).value_or(Sheet()).rows) {
      if (row.cell(1) == "failed")
        all.push_back({std::string(row.cell(0)), std::string(row.cell(2))});
    }
  } catch (const Error&) {
    // There is none, or another command has just removed it.
  }
  return all;
}

void write_failures(const Cohort& cohort) {
  const fs::path file = cohort.directory / failures_name;
  if (cohort.unused.empty() && !exists(file)) return;
  const DirectoryLock lock(cohort.directory);
  std::set<std::string> lines = lines_to_keep(file, cohort);
  for (const UnusedInput& unused : cohort.unused) {
    lines.insert(
        line_of({unused.input, unused.kind == UnusedInput::Kind::failed ? "failed" : "passed over",
                 unused.reason,
                 key_of(unused.input, cohort, unused.scene) + '-' +
                     key_of(unused.source.empty() ? unused.input : unused.source, cohort)}));
  }
  std::string text = "path,outcome,reason,key\n";
  for (const std::string& line : lines) text += line;
  if (lines.empty()) {
    fs::remove(file);
  } else {
    save_text(file, text);
  }
}

}  // namespace tilewave::detail
