#pragma once

#include "tilewave/core/files/temporary_path.hpp"
#include "tilewave/workflows/nuclei/files.hpp"
#include "tilewave/workflows/nuclei/report/record.hpp"

namespace tilewave::detail {

/// Gives another directory to try, each time that one turns out to be another slide's. Without
/// one, that slide's results are moved aside.
using NextDirectory = std::function<std::filesystem::path()>;

/// A slide's files are made in a hidden directory, and get their places together, once all are
/// complete. So a failure leaves the earlier ones alone, and commands at once do not mix theirs.
class PendingResults {
 public:
  explicit PendingResults(const std::filesystem::path& destination);

  const std::filesystem::path& hidden() const { return hidden_; }
  /// Saves the record, moves the files, and notes where in the result.
  void publish(Record& record, const std::vector<std::string>& files, const NextDirectory& next,
               NucleiResult& result);

 private:
  void merge_into(const std::filesystem::path& directory, Record& record,
                  const std::vector<std::string>& files, NucleiResult& result);

  std::filesystem::path destination_;
  OutputDirectory parent_;
  std::filesystem::path hidden_;
  std::optional<TemporaryPath> cleanup_;
};

}  // namespace tilewave::detail
