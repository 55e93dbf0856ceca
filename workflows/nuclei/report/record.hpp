#pragma once

#include "tilewave/codelets/tissue/tissue.hpp"
#include "tilewave/workflows/nuclei/nuclei.hpp"
#include "tilewave/workflows/nuclei/report/identity.hpp"

namespace tilewave::detail {

/// The contents of a slide's report.json. It is written last, and says enough of the input, the
/// parameters and the other files to tell whether a run need be repeated. It holds paths only as
/// the user gave them.
class Record {
 public:
  /// Notes the state of the other input files, before they are read.
  Record(const SourceInfo& slide, const NucleiOptions& options);

  const Identity& identity() const { return identity_; }
  void add_findings(const std::string& stains, const Glass& glass,
                    const std::vector<std::string>& warnings);
  /// Throws an `Error` if an input has changed since.
  void add_results(const ImageInfo& full, const ImageInfo& working, Index nuclei,
                   const Report& report);
  /// An object's members follow those that the key has already.
  void add(const std::string& key, const Json& value);
  void add_file(const std::filesystem::path& file);
  /// The same for one that an earlier run wrote, in its own way.
  void keep_file(const std::filesystem::path& file, const Json& earlier);
  /// A slide that is run again by itself keeps what a list has said of it.
  void inherit_columns(const Json& earlier);
  const Json& json() const { return json_; }
  /// Returns the text.
  std::string save(const std::filesystem::path& directory) const;

  /// Whether the directory has this same work, with all its files whole.
  bool is_finished_in(const std::filesystem::path& directory) const;
  /// For such a directory: notes there where the slide is now, and returns the record's text.
  std::string refresh(const std::filesystem::path& directory) const;
  /// Whether another record is of the same work, which found the same.
  bool has_results_of(const Json& other) const;

 private:
  void add_parameter(const Parameter& parameter, const Argument& value);
  bool has_work_of(const Json& other) const;
  Json input() const;

  Identity identity_;
  std::vector<FileStamp> files_;
  NucleiOutputs outputs_;
  bool skips_bad_tiles_;
  Json json_;
};

/// Null unless the directory has a report that this version understands.
Json read_record(const std::filesystem::path& directory);

}  // namespace tilewave::detail
