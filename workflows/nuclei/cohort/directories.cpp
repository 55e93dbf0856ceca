#include "tilewave/workflows/nuclei/cohort/directories.hpp"

#include <fmt/core.h>

#include <set>

#include "tilewave/io/files/slide_parts.hpp"
#include "tilewave/io/text/text.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"

namespace tilewave::detail {
namespace {

namespace fs = std::filesystem;

/// The earlier results that slides of one name may own, by what tells them apart.
struct Namesakes {
  std::map<std::string, Json> records;  ///< By their directories' names.
  std::multimap<Json, std::string> by_stamp;
  std::multimap<Json, std::string> by_fingerprint;
  std::multimap<Json, std::string> by_time;  ///< Those without a fingerprint.
  std::set<Json> sizes;
  Index last_number = 0;
};

class Directories {
 public:
  explicit Directories(const Cohort& cohort) {
    for (const CohortSlide& slide : cohort.slides) families_[family_of(slide)];
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(cohort.directory, ignored)) {
      const std::string name = entry.path().filename();
      const std::string folded = lower_case(name);
      const std::size_t dash = folded.find_last_not_of("0123456789");
      const bool has_number = dash < folded.size() - 1 && folded[dash] == '-';
      for (const std::string& family : {folded, has_number ? folded.substr(0, dash) : ""}) {
        if (families_.contains(family)) note(entry, families_.at(family));
      }
    }
  }

  /// The one whose record is of these very files, or "".
  std::string untouched(const CohortSlide& slide, const Identity& identity) {
    const Namesakes& family = families_.at(family_of(slide));
    return claim(family, family.by_stamp, identity.stamp(), identity);
  }

  /// The one whose record is of the same content, or "". Only a slide that may have one is read.
  std::string moved(const CohortSlide& slide, const Identity& identity) {
    const Namesakes& family = families_.at(family_of(slide));
    std::string name = claim(family, family.by_time, FileStamp(slide.input).modified_ns, identity);
    if (!name.empty() || !family.sizes.contains(identity.bytes())) return name;
    try {
      return claim(family, family.by_fingerprint, identity.fingerprint(), identity);
    } catch (const Error&) {
      return "";  // It fails again in its turn.
    }
  }

  std::string fresh(const CohortSlide& slide) {
    for (Index& number = families_.at(family_of(slide)).last_number;;) {
      std::string name = numbered(name_of_slide(slide.input, slide.scene), ++number);
      const bool is_anothers = number > 1 && families_.contains(lower_case(name));
      if (!is_anothers && taken_.insert(lower_case(name)).second) return name;
    }
  }

 private:
  static std::string family_of(const CohortSlide& slide) {
    return lower_case(name_of_slide(slide.input, slide.scene));
  }

  void note(const fs::directory_entry& entry, Namesakes& family) {
    const std::string name = entry.path().filename();
    const Json record = read_record(entry.path());
    std::error_code ignored;
    if (!record.is_null() || !entry.is_directory(ignored)) taken_.insert(lower_case(name));
    if (record.is_null()) return;
    Json file = record.at("input").at("file");
    family.records[name] = {{"input", record.at("input")}};
    if (!file.contains("fingerprint")) {
      family.by_time.emplace(file["modified_ns"], name);
      return;
    }
    family.by_stamp.emplace(file["stamp"], name);
    family.by_fingerprint.emplace(file["fingerprint"], name);
    family.sizes.insert(file["bytes"]);
  }

  std::string claim(const Namesakes& family, const std::multimap<Json, std::string>& index,
                    const Json& key, const Identity& identity) {
    for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) {
      const std::string& name = entry->second;
      if (claimed_.contains(name) || !identity.is_slide_of(family.records.at(name))) continue;
      return *claimed_.insert(name).first;
    }
    return "";
  }

  std::map<std::string, Namesakes> families_;
  std::set<std::string> taken_{cohort_file_names.begin(), cohort_file_names.end()};
  std::set<std::string> claimed_;
};

}  // namespace

void assign_directories(Cohort& cohort) {
  Directories directories(cohort);
  SlideParts parts;
  std::vector<Identity> identities;
  std::vector<std::string> names;
  for (const CohortSlide& slide : cohort.slides) {
    const std::vector<fs::path> files = parts.of(slide.input);
    identities.emplace_back(slide.input, slide.scene,
                            std::vector<FileStamp>(files.begin(), files.end()));
    names.push_back(directories.untouched(slide, identities.back()));
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    CohortSlide& slide = cohort.slides[index];
    if (names[index].empty()) names[index] = directories.moved(slide, identities[index]);
    slide.directory =
        cohort.directory / (names[index].empty() ? directories.fresh(slide) : names[index]);
  }
}

std::string numbered(const std::string& name, Index number) {
  return number == 1 ? name : fmt::format("{}-{}", name, number);
}

}  // namespace tilewave::detail
