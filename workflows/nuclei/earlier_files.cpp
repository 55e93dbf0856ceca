#include "tilewave/workflows/nuclei/earlier_files.hpp"

#include <set>

#include "tilewave/core/error.hpp"
#include "tilewave/core/leftovers.hpp"

namespace tilewave::detail {

namespace fs = std::filesystem;

void check_inputs_survive(const std::vector<fs::path>& inputs,
                          const std::vector<fs::path>& outputs) {
  std::error_code ignored;
  std::set<fs::path> real;
  for (const fs::path& input : inputs) real.insert(canonical(input, ignored));
  real.erase(fs::path());
  for (const fs::path& output : outputs) {
    if (!real.contains(canonical(output, ignored))) continue;
    throw UsageError(output.string() +
                     ": an output would replace an input; choose another directory");
  }
}

void EarlierResults::hold(const fs::path& directory) {
  directory_ = directory;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && !entry.is_directory(ignored)) links_[name];
  }
  for (auto& [name, link] : links_) {
    link = temporary_name_in(directory, ".partial");
    temporary_.emplace_back(link);
    // Where a file system has no links, the new file stays. It is complete too.
    create_hard_link(directory / name, link, ignored);
  }
}

void EarlierResults::restore(const std::vector<std::string>& names) const {
  std::error_code ignored;
  for (const std::string& name : names) {
    if (links_.contains(name)) {
      rename(links_.at(name), directory_ / name, ignored);
    } else {
      remove(directory_ / name, ignored);
    }
  }
}

}  // namespace tilewave::detail
