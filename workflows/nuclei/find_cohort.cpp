#include <fmt/core.h>

#include <set>

#include "tilewave/io/file.hpp"
#include "tilewave/io/user_files.hpp"
#include "tilewave/workflows/nuclei/cohort.hpp"
#include "tilewave/workflows/nuclei/earlier_files.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/record.hpp"

namespace tilewave {
namespace {

namespace fs = std::filesystem;
using namespace detail;

std::vector<fs::path> slides_in(const fs::path& folder) {
  const std::set<std::string> extensions{".svs",  ".tif",     ".tiff", ".btf", ".tf8",
                                         ".ndpi", ".scn",     ".mrxs", ".vms", ".vmu",
                                         ".bif",  ".svslide", ".png",  ".jpg", ".jpeg"};
  std::vector<fs::path> slides;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code ignored;
    if (extensions.contains(extension_of(entry.path())) &&
        !entry.path().filename().string().starts_with('.') && !entry.is_directory(ignored))
      slides.push_back(entry.path());
  }
  if (error)
    fail_on(folder, fmt::format("cannot list the directory ({})", error.message()),
            "check its permissions");
  if (slides.empty())
    fail_on(folder, "no slide or picture lies directly in this directory",
            "name the files themselves, or one file of a DICOM slide");
  std::sort(slides.begin(), slides.end());
  return slides;
}

std::vector<fs::path> with_lists_opened(const std::vector<fs::path>& inputs) {
  const std::set<std::string> extensions{".txt", ".csv", ".tsv", ".list", ".lst"};
  std::vector<fs::path> paths;
  for (const fs::path& input : inputs) {
    std::error_code ignored;
    const bool is_list = extensions.contains(extension_of(input)) && !is_directory(input, ignored);
    for (const fs::path& path : is_list ? read_paths(input) : std::vector{input})
      paths.push_back(path);
  }
  return paths;
}

std::vector<fs::path> distinct_files(const std::vector<fs::path>& inputs) {
  std::vector<fs::path> files;
  std::set<std::pair<fs::path, fs::path>> seen;
  for (const fs::path& input : inputs) {
    std::error_code ignored;
    for (const fs::path& file :
         is_directory(input, ignored) ? slides_in(input) : std::vector{input}) {
      // A link under another name is a slide of that name.
      if (seen.emplace(weakly_canonical(absolute(file, ignored), ignored), file.filename()).second)
        files.push_back(file);
    }
  }
  return files;
}

/// Hands out the directories. Names that differ only in case are one, as on some file systems.
class Names {
 public:
  Names(fs::path directory, const std::vector<fs::path>& files) : directory_(std::move(directory)) {
    take(summary_name);
    for (const fs::path& file : files) {
      ++namesakes_[folded(name_of_slide(file))];
    }
  }

  /// The one that it has from an earlier run, or "".
  std::string earlier(const fs::path& file) {
    const int namesakes = namesakes_.at(folded(name_of_slide(file)));
    for (int number = 1;; ++number) {
      std::string name = numbered(file, number);
      const std::string& owner = owner_of(name);
      if (owner == recorded_path(file) && take(name)) return name;
      if (owner.empty() && number > namesakes) return "";
    }
  }

  /// Results whose input is gone may be replaced: it has probably been moved.
  std::string fresh(const fs::path& file) {
    for (int number = 1;; ++number) {
      std::string name = numbered(file, number);
      std::error_code ignored;
      const bool is_anothers =
          (number > 1 && namesakes_.contains(folded(name))) || fs::exists(owner_of(name), ignored);
      if (!is_anothers && take(name)) return name;
    }
  }

 private:
  static std::string numbered(const fs::path& file, int number) {
    return number == 1 ? name_of_slide(file) : fmt::format("{}-{}", name_of_slide(file), number);
  }
  static std::string folded(std::string name) {
    for (char& letter : name)
      letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return name;
  }
  bool take(const std::string& name) { return taken_.insert(folded(name)).second; }
  const std::string& owner_of(const std::string& name) {
    const auto [entry, is_new] = owners_.try_emplace(name);
    if (const Json record = is_new ? read_record(directory_ / name) : Json(); !record.is_null())
      entry->second = record["input"]["file"]["real_path"];
    return entry->second;
  }

  fs::path directory_;
  std::set<std::string> taken_;
  std::map<std::string, int> namesakes_;
  std::map<std::string, std::string> owners_;
};

}  // namespace

Cohort find_cohort(Runtime& runtime, const std::vector<fs::path>& inputs,
                   const fs::path& directory) {
  std::string list;
  runtime.on_first_rank([&] {
    check_inputs_survive(inputs, {directory / summary_name});
    const std::vector<fs::path> files = distinct_files(with_lists_opened(inputs));
    Names free(directory, files);
    std::vector<std::string> names(files.size());
    std::transform(files.begin(), files.end(), names.begin(),
                   std::bind_front(&Names::earlier, &free));
    for (std::size_t index = 0; index < files.size(); ++index) {
      list += files[index].string() + '\0' +
              (names[index].empty() ? free.fresh(files[index]) : names[index]) + '\0';
    }
  });
  Cohort cohort{directory};
  std::istringstream items(runtime.from_first_rank(list));
  for (std::string file, name; std::getline(items, file, '\0') && std::getline(items, name, '\0');)
    cohort.slides.push_back({file, directory / name});
  return cohort;
}

}  // namespace tilewave
