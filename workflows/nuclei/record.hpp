#pragma once

#include <nlohmann/json.hpp>

#include "tilewave/codelets/tissue/tissue.hpp"
#include "tilewave/workflows/nuclei/nuclei.hpp"

namespace tilewave::detail {

using Json = nlohmann::ordered_json;

/// The contents of a slide's report.json. It is written last, and says enough of the input, the
/// parameters and the other files to tell whether a run need be repeated.
class Record {
 public:
  /// Notes the state of the input files, before they are read.
  Record(const std::filesystem::path& slide, const NucleiOptions& options);

  void add_findings(SecondStain stain, const Glass& glass,
                    const std::vector<std::string>& warnings);
  void add_results(const ImageInfo& full, const ImageInfo& working, double square_millimetres,
                   const TableSummary& summary, const Report& report);
  const Json& json() const { return json_; }
  /// Returns the text.
  std::string save(const std::filesystem::path& directory, const std::vector<std::string>& files);

  /// The text of the directory's report if it is of this same work and its files are whole, or else
  /// "".
  std::string finished_in(const std::filesystem::path& directory) const;

 private:
  NucleiOutputs outputs_;
  bool skips_bad_tiles_;
  Json json_;
};

/// Null unless the directory has a report that this version understands.
Json read_record(const std::filesystem::path& directory);

/// Replaces the bytes that are not.
std::string as_utf8(const std::string& text);
/// A path as a record has it, whatever way led there.
std::string recorded_path(const std::filesystem::path& path);

/// Whether a column says where a nucleus is, and so nothing of the slide.
bool is_position(const std::string& column);

}  // namespace tilewave::detail
