#pragma once

#include <filesystem>
#include <list>
#include <map>
#include <vector>

#include "tilewave/core/temporary_path.hpp"

/// Keeps a slide's run from harming the files that are there before it.
namespace tilewave::detail {

/// Throws a `UsageError` if one of the outputs is one of the inputs, by any name.
void check_inputs_survive(const std::vector<std::filesystem::path>& inputs,
                          const std::vector<std::filesystem::path>& outputs);

/// A slide's files get their names one after another, and the last can still fail. So the earlier
/// ones are held by hidden links, which take no space.
class EarlierResults {
 public:
  void hold(const std::filesystem::path& directory);
  /// Puts these files back as they were, or removes those that were not there.
  void restore(const std::vector<std::string>& names) const;

 private:
  std::filesystem::path directory_;
  std::map<std::string, std::filesystem::path> links_;
  std::list<TemporaryPath> temporary_;
};

}  // namespace tilewave::detail
